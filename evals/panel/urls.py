from django.urls import include, path

from evals.panel import views

panel = [
    path("", views.panel, name="open"),
    path("/new", views.new, name="new"),
]
runs = [
    path("", views.show, name="show"),
    path("/cancel", views.cancel, name="cancel"),
    path("/delete", views.delete, name="delete"),
]
urlpatterns = [
    path("agents/<agent_id>/evaluations", include((panel, "panel"))),
    path("runs/<run_id>", include((runs, "runs"))),
]
