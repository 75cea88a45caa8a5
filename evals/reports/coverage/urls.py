from django.urls import path

from evals.reports.coverage import views

app_name = "coverage"
urlpatterns = [path("agents/<agent_id>/coverage", views.coverage, name="show")]
