from django.urls import include, path

from evals.panel import views

runs = [
    path("", views.show, name="show"),
    path("/cancel", views.cancel, name="cancel"),
]
urlpatterns = [
    path("runs/<run_id>", include((runs, "runs"))),
]
