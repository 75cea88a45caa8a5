from django.urls import path

from evals.runs.judge_checks import views

app_name = "judging"
urlpatterns = [
    path("agents/<agent_id>/judge", views.overview, name="overview"),
    path("agents/<agent_id>/judge/check", views.start, name="start"),
    path("judge-checks/<run_id>", views.results, name="results"),
    path("judge-checks/<run_id>/cancel", views.cancel, name="cancel"),
    path("judge-checks/<run_id>/delete", views.delete, name="delete"),
    path("results/<result_id>/opinion", views.opine, name="opine"),
]
