from django.urls import path

from evals.reports.comparisons import views

app_name = "comparisons"
urlpatterns = [
    path("runs/<str:run_id>/compare", views.show, name="show"),
    path("runs/<str:run_id>/repeat", views.repeat, name="repeat"),
    path("evaluations/<run_id>/repeat/estimate", views.estimate_repeat, name="estimate_repeat"),
]
