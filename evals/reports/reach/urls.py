from django.urls import path

from evals.reports.reach import views

app_name = "reach"
urlpatterns = [path("agents/<agent_id>/reach", views.reach, name="show")]
