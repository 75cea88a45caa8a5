from django.urls import path

from evals.runs.engine import views

app_name = "engine"
urlpatterns = [
    path("settings/status", views.status, name="status"),
    path("runs/<run_id>/resume", views.resume, name="resume"),
]
