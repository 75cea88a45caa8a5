from django.urls import path

from evals.reports.exports import views

app_name = "exports"
urlpatterns = [path("runs/<str:run_id>/export", views.download, name="download")]
