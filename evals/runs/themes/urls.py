from django.urls import path

from evals.runs.themes import views

app_name = "themes"
urlpatterns = [
    path("evaluations/<run_id>/themes", views.overview, name="overview"),
    path("evaluations/<run_id>/themes/find", views.find, name="find"),
    path("evaluations/<run_id>/themes/estimate", views.estimate, name="estimate"),
    path("evaluations/<run_id>/themes/<theme_id>", views.theme, name="theme"),
    path("evaluations/<run_id>/themes/<theme_id>/cases", views.make_cases, name="make_cases"),
]
