from django.urls import path

from evals.runs.costs import views

app_name = "costs"
urlpatterns = [
    path("agents/<agent_id>/estimates/new-run", views.new_run, name="new_run"),
    path("agents/<agent_id>/estimates/missing", views.missing, name="missing"),
    path("agents/<agent_id>/estimates/judge-check", views.judge_check, name="judge_check"),
    path("replays/<run_id>/estimate", views.again, name="again"),
    path("cases/<case_id>/estimate", views.proposal, name="proposal"),
]
