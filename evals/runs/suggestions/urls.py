from django.urls import path

from evals.runs.suggestions import views

app_name = "suggestions"
urlpatterns = [
    path("agents/<agent_id>/suggestions/new", views.start, name="start"),
    path("agents/<agent_id>/suggestions/estimate", views.estimate, name="estimate"),
    path("suggestions/<run_id>", views.results, name="results"),
]
