from django.urls import path

from evals.runs.improvements import views

app_name = "improvements"
urlpatterns = [
    path("agents/<agent_id>/improvements/new", views.new, name="new"),
    path("agents/<agent_id>/estimates/improvement", views.estimate, name="estimate"),
    path("improvements/<improvement_id>", views.results, name="results"),
]
