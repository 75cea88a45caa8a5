from django.urls import path

from evals.runs.judge_checks import views

app_name = "judge_checks"
urlpatterns = [
    path("agents/<agent_id>/judge", views.overview, name="overview"),
    path("agents/<agent_id>/judge/check", views.start, name="start"),
    path("judge-checks/<run_id>", views.results, name="results"),
    path("agents/<agent_id>/estimates/judge-check", views.estimate, name="estimate"),
    path("judge-checks/<run_id>/delete", views.delete, name="delete"),
    path("results/<result_id>/opinion", views.opine, name="opine"),
]
