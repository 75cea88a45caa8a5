from django.urls import path

from evals.runs.replays.views import results, starting

app_name = "replays"
urlpatterns = [
    path("replays/<run_id>", results.results, name="results"),
    path("replays/<run_id>/again", starting.again, name="again"),
    path("replays/<run_id>/apply", results.apply, name="apply"),
    path("replays/<run_id>/estimate", starting.estimate_again, name="estimate_again"),
    path("cases/<case_id>/estimate", starting.estimate_proposal, name="estimate_proposal"),
    path("replays/<run_id>/results/<result_id>", results.one_result, name="result"),
    path("replays/<run_id>/results/<result_id>/calls/<int:position>", results.answer_call, name="answer_call"),
    path("cases/<case_id>/propose", starting.propose, name="propose"),
]
