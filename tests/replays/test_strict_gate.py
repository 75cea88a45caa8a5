import pytest
from django.utils import timezone

from evals.cases.operations import update_case
from evals.cases.serializers import CaseChanges
from evals.runs.engine.models import Status
from evals.runs.engine.operations import cancel_run
from evals.runs.replays.job import ReplayJob
from evals.runs.replays.models import Replay
from evals.runs.replays.publishing import get_run_coverage, replay_missing
from raiz.agents.operations import update_agent
from raiz.web.serializers import validated
from tests.factories import make_agent, make_kept_case, make_replay
from tests.replays.test_gate import CHANGE, reason_for_refusing
from tests.scripted_model import BAD


@pytest.fixture
def agent(work, editor, model):
    return make_agent(editor, settings={"evalGate": True, "evalGateStrict": True})


@pytest.fixture
def cases(editor, agent):
    return [make_kept_case(editor, agent) for _ in range(2)]


@pytest.fixture
def replay(editor, agent, work):
    return lambda *cases: work(make_replay(editor, agent, candidate=CHANGE, caseIds=[case.id for case in cases]))


def run_missing(actor, agent):
    return replay_missing(actor, {"agentId": agent.id, "confirmCost": True, "candidate": CHANGE}).rows


def is_held_back(actor, agent, run):
    return reason_for_refusing(actor, agent, **CHANGE, evalRunId=run.id) == "incomplete_coverage"


def test_one_easy_case_opens_only_the_plain_gate(editor, agent, cases, replay):
    run = replay(cases[0])
    assert is_held_back(editor, agent, run)
    update_agent(editor, agent.id, {"settings": {"evalGateStrict": False}})
    assert update_agent(editor, agent.id, CHANGE | {"evalRunId": run.id}).live.eval_run_id == run.id


def test_one_request_cannot_relax_the_gate_and_pass_it(editor, agent, cases, replay):
    body = CHANGE | {"evalRunId": replay(cases[0]).id, "settings": {"evalGateStrict": False}}
    assert reason_for_refusing(editor, agent, **body) == "incomplete_coverage"


def test_several_runs_cover_the_cases_between_them(editor, agent, cases, replay):
    replay(cases[0])
    assert update_agent(editor, agent.id, CHANGE | {"evalRunId": replay(cases[1]).id}).live.number == 2


@pytest.mark.parametrize(
    "edit",
    [{"expectation": "Otra."}, {"preferredResponse": "Otra."}, {"toolResults": [{"name": "cupos", "result": 1}]}],
)
def test_a_case_edited_since_its_run_must_run_again(editor, agent, cases, replay, edit):
    run = replay(*cases)
    update_case(editor, cases[0].id, **validated(CaseChanges, edit))
    assert is_held_back(editor, agent, run)
    assert [missing.case_ids for missing in run_missing(editor, agent)] == [[cases[0].id]]


@pytest.mark.parametrize("ending", [Status.COMPLETED, Status.CANCELLED])
def test_a_later_failure_undoes_a_pass_however_its_run_ended(editor, agent, cases, replay, model, ending):
    run = replay(*cases)
    model.agent = BAD
    Replay.objects.filter(pk=replay(cases[0]).id).update(status=ending)
    assert is_held_back(editor, agent, run)


def test_a_pass_counts_only_in_a_completed_run_of_this_content_and_model(editor, agent, cases, replay, work, settings):
    Replay.objects.filter(pk=replay(cases[0]).id).update(status=Status.CANCELLED)
    work(make_replay(editor, agent, candidate={"instructions": "Otra."}))
    settings.RAIZ_MODEL_ALIASES = {"arbolito/balanced": "another"}
    replay(cases[0])
    settings.RAIZ_MODEL_ALIASES = {}
    assert is_held_back(editor, agent, replay(cases[1]))


def test_coverage_counts_the_cases_and_the_runs_that_failed(api, cases, replay, model):
    model.agent = BAD
    replay(*cases)
    model.agent = None
    run = replay(cases[0])
    assert api.get(f"/v1/raiz/eval-runs/{run.id}/coverage").json() == {
        "contentSha256": run.stored.sha256,
        "kept": 2,
        "passed": 1,
        "missingCaseIds": [cases[1].id],
        "failedCaseIds": [cases[1].id],
        "passingRunId": run.id,
        "coveredByPassingRun": 1,
        "failedRuns": 1,
    }


def test_one_request_runs_what_is_missing_in_as_many_runs_as_it_takes(editor, agent, cases, work, monkeypatch):
    monkeypatch.setattr("evals.runs.replays.publishing.MAX_CASES", 1)
    first, second = run_missing(editor, agent)
    assert run_missing(editor, agent) == []
    cancel_run(editor, second.id)
    assert [run.case_ids for run in run_missing(editor, agent)] == [second.case_ids]
    work()
    assert get_run_coverage(editor, first.id).missing_case_ids == []


def test_dismissing_the_case_that_failed_leaves_a_run_to_start(editor, agent, cases, replay, model):
    model.agent = [BAD, None]
    update_case(editor, replay(*cases).results.get(verdict="failed").case_id, status="dismissed")
    assert [run.total for run in run_missing(editor, agent)] == [1]


def test_the_failure_of_an_older_run_that_was_resumed_is_the_latest(editor, agent, cases, replay, model):
    model.agent = BAD
    resumed = replay(cases[0])
    model.agent = None
    passed = replay(*cases)
    resumed.results.update(finished_at=timezone.now())
    assert is_held_back(editor, agent, passed)


def test_a_failed_repeat_counts_though_its_case_never_finished(editor, agent, cases, replay):
    passed, run = replay(*cases), make_replay(editor, agent, candidate=CHANGE, repeats=3)
    ReplayJob(run.id)._save_attempts(run.results.first(), [{"verdict": "failed"}])
    cancel_run(editor, run.id)
    assert is_held_back(editor, agent, passed)


def test_what_the_trial_model_answered_vouches_for_no_other_model(editor, agent, cases, replay):
    run = replay(*cases)
    Replay.objects.update(trial_model=True)
    assert reason_for_refusing(editor, agent, **CHANGE, evalRunId=run.id) == "different_content"
