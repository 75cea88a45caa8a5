from django.urls import path

from evals.insights import views

app_name = "insights"
urlpatterns = [
    path("evaluations/<run_id>/map", views.failure_map, name="map"),
    path("evaluations/<run_id>/themes", views.overview, name="themes"),
    path("evaluations/<run_id>/themes/find", views.find, name="find_themes"),
    path("evaluations/<run_id>/themes/<theme_id>", views.theme, name="theme"),
    path("evaluations/<run_id>/themes/<theme_id>/cases", views.make_cases, name="make_cases"),
]
