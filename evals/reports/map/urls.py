from django.urls import path

from evals.reports.map import views

app_name = "map"
urlpatterns = [path("evaluations/<run_id>/map", views.failure_map, name="show")]
