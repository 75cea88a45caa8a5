from django.urls import include, path

from evals.runs.replays.views import publishing, results, starting

replays = [
    path("replays/<run_id>", results.results, name="results"),
    path("replays/<run_id>/again", starting.again, name="again"),
    path("replays/<run_id>/apply", results.apply, name="apply"),
    path("replays/<run_id>/estimate", starting.estimate_again, name="estimate_again"),
    path("cases/<case_id>/estimate", starting.estimate_proposal, name="estimate_proposal"),
    path("agents/<agent_id>/estimates/missing", starting.estimate_what_is_missing, name="estimate_missing"),
    path("replays/<run_id>/results/<result_id>", results.one_result, name="result"),
    path("replays/<run_id>/results/<result_id>/calls/<int:position>", results.answer_call, name="answer_call"),
    path("cases/<case_id>/propose", starting.propose, name="propose"),
]
publish = [
    path("publish", publishing.dialog, name="dialog"),
    path("publish/run", publishing.run_missing, name="run"),
    path("publish/conflicts/<field>", publishing.settle, name="settle"),
]
urlpatterns = [
    path("", include((replays, "replays"))),
    path("agents/<agent_id>/", include((publish, "publishing"))),
]
