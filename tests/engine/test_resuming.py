import pytest

from evals.runs.engine.operations import cancel_run, resume_run
from raiz.common.errors import Forbidden, InvalidState, NotFound
from raiz.workspaces.providers import ModelNotConfigured
from tests.factories import make_evaluation, make_kept_case, make_replay
from tests.scripted_model import Raw

CONFIRMED = {"confirmCost": True}
OUTAGES = {
    "MODEL_UNAUTHORIZED": Raw(401),
    "MODEL_QUOTA": Raw(429, {"error": {"code": "insufficient_quota"}}),
    "MODEL_UNAVAILABLE": Raw(503),
}


@pytest.fixture
def failed(work, editor, agent, model):
    make_kept_case(editor, agent)
    model.agent = [Raw(401), None]
    return work(make_replay(editor, agent))


@pytest.mark.parametrize("code", OUTAGES)
def test_an_evaluation_goes_on_after_an_outage_and_pays_only_for_what_is_left(
    work, api, editor, agent, model, settings, code
):
    settings.RAIZ_MAX_CONCURRENCY = 1
    clean = work(make_evaluation(editor, agent, count=4))
    model.judge = [None, None, OUTAGES[code]]
    run = work(make_evaluation(editor, agent, count=4))
    path = f"/v1/raiz/evaluations/{run.id}"
    stopped, kept = api.get(path).json(), api.get(f"{path}/results").json()["data"]
    assert (stopped["status"], stopped["errorCode"], stopped["done"], stopped["canResume"]) == ("failed", code, 2, True)

    model.judge = None
    resumed = api.post(f"{path}/resume", CONFIRMED).json()
    assert (resumed["status"], resumed["errorCode"], resumed["completedAt"]) == ("queued", None, None)
    run = work(run)
    assert (run.status, run.summary["metrics"]["scored"], run.usage) == ("completed", 4, clean.usage)
    assert len(kept) == 2
    assert all(result in api.get(f"{path}/results").json()["data"] for result in kept)


def test_a_resumed_replay_can_open_the_gate(work, api, failed):
    assert api.post(f"/v1/raiz/evaluations/{failed.id}/resume", CONFIRMED).status_code == 404
    assert api.post(f"/v1/raiz/eval-runs/{failed.id}/resume", CONFIRMED).status_code == 200
    assert work(failed).has_passed


def test_only_a_failed_run_is_resumed_and_only_once(work, editor, agent, failed):
    resume_run(editor, failed.id)
    cancelled = cancel_run(editor, make_evaluation(editor, agent).id)
    for attempt in (lambda: failed, lambda: cancelled, lambda: work(failed)):
        with pytest.raises(InvalidState):
            resume_run(editor, attempt().id)


def test_resuming_needs_an_editor_a_confirmation_and_a_model(api, editor, viewer, outsider, failed, settings):
    assert api.post(f"/v1/raiz/eval-runs/{failed.id}/resume", {}).status_code == 400
    settings.OPENAI_BASE_URL = settings.OPENAI_API_KEY = ""
    for actor, refusal in [
        (viewer, Forbidden),
        (outsider, NotFound),
        (editor, ModelNotConfigured),
    ]:
        with pytest.raises(refusal):
            resume_run(actor, failed.id)


@pytest.mark.parametrize("make", [make_replay, make_evaluation])
def test_the_results_page_of_a_failed_run_offers_it_to_editors(client, work, editor, viewer, agent, model, make):
    def is_offered(actor):
        client.force_login(actor.user)
        return 'id="resume-run"' in client.get(f"/runs/{run.id}", follow=True).text

    make_kept_case(editor, agent)
    model.judge = Raw(401)
    run = work(make(editor, agent))
    assert not is_offered(viewer) and is_offered(editor)
    assert "run-changed" in client.post(f"/runs/{run.id}/resume")["HX-Trigger"]
    assert not is_offered(editor)


def test_a_run_that_goes_on_after_an_upgrade_records_both_prompt_versions(failed, work, editor, monkeypatch):
    monkeypatch.setattr("evals.runs.engine.runner.prompt_version", lambda hashes: "newer")
    resume_run(editor, failed.id)
    assert work(failed).prompt_version == f"{failed.prompt_version}+newer"
