import random
from pathlib import Path

import pytest

from evals.gate.operations import get_run_coverage, list_model_changes
from evals.runs.replays.standing import CaseTally, Standing
from tests.edge import call
from tests.factories import make_kept_case, make_replay
from tests.gate.conftest import CHANGE
from tests.scripted_model import Raw

TRIALS, PATIENCE = 2000, 1000


@pytest.mark.parametrize(
    ("passes", "failures", "standing", "needed"),
    [(0, 0, "untested", 1), (1, 0, "passed", 0), (3, 1, "failed", 1), (4, 1, "passed", 0), (7, 2, "failed", 1)],
)
def test_it_takes_one_pass_and_four_for_each_failure(passes, failures, standing, needed):
    tally = CaseTally("evc_1", passes, failures, errors=3)
    assert (tally.standing, tally.passes_needed) == (standing, needed)


def gets_through(rate, draw, failures):
    """Retries until the case stands as passed. One that is 100 passes short has no real chance left."""
    tally = CaseTally("evc_1", failures=failures)
    for _ in range(PATIENCE):
        passed = draw() < rate
        tally = CaseTally("evc_1", tally.passes + passed, tally.failures + (not passed))
        if tally.standing == Standing.PASSED or (rate < 0.8 and tally.passes_needed > 100):
            break
    return tally.standing == Standing.PASSED


@pytest.mark.parametrize("rate", [0.5, 0.8, 0.95])
def test_the_docs_say_how_often_retrying_opens_the_gate(rate):
    draw = random.Random(1).random
    after_a_failure = sum(gets_through(rate, draw, failures=1) for _ in range(TRIALS)) / TRIALS
    overall = rate + (1 - rate) * after_a_failure
    assert f"| {rate:.0%} | {after_a_failure:.0%} | {overall:.0%} |" in Path("docs/gate.md").read_text("utf-8")


def test_coverage_pools_the_attempts_of_every_run(api, editor, case, other, replay):
    failed = replay(failures=2)
    call("evalRuns.delete", editor, failed.id)
    run = replay(case, repeats=4)
    tally = {"failures": 1, "errors": 0, "runId": failed.id}
    assert api.get(f"/v1/raiz/eval-runs/{run.id}/coverage").json() == {
        "contentSha256": run.stored.sha256,
        "standing": "failed",
        "nextStep": "mend",
        "model": "agent",
        "earlierModel": None,
        "trialModel": False,
        "judges": ["judge"],
        "kept": 2,
        "passed": 1,
        "cases": [
            tally | {"caseId": other.id, "standing": "failed", "passes": 0, "passesNeeded": 4},
            tally | {"caseId": case.id, "standing": "passed", "passes": 4, "passesNeeded": 0},
        ],
        "setAside": [],
        "missingCaseIds": [other.id],
        "failedCaseIds": [other.id],
        "passingRunId": run.id,
        "coveredByPassingRun": 1,
        "failedRuns": 1,
    }


def test_the_next_step_follows_the_evidence(editor, agent, case, model, work, replay):
    first = replay()

    def step():
        return get_run_coverage(editor, first.id).next_step

    assert step() == "publish"
    new = make_kept_case(editor, agent)
    assert step() == "replay"
    model.agent = Raw(400)
    make_replay(editor, agent, candidate=CHANGE, caseIds=[new.id])
    assert step() == "wait"
    work()
    assert step() == "inspect"
    replay(new, failures=1)
    assert step() == "mend"
    replay(new)
    assert step() == "repeat"
    replay(new, failures=1)
    assert step() == "mend"


def run_missing(actor, agent, **fields):
    return call("evalRuns.missing", actor, agentId=agent.id, confirmCost=True, candidate=CHANGE, **fields).rows


def test_one_request_runs_what_is_missing_in_as_many_runs_as_it_takes(editor, agent, other, work, monkeypatch):
    monkeypatch.setattr("evals.gate.operations.MAX_CASES", 1)
    first, second = run_missing(editor, agent)
    assert run_missing(editor, agent) == []
    call("evalRuns.cancel", editor, second.id)
    assert [run.case_ids for run in run_missing(editor, agent)] == [second.case_ids]
    work()
    assert get_run_coverage(editor, first.id).standing == "passed"


@pytest.mark.parametrize(("selection", "total"), [("unpassed", 2), ("untested", 1), ("failed", 1), ("all", 3)])
def test_a_request_chooses_its_cases_by_their_standing(editor, agent, case, other, replay, selection, total):
    replay(failures=1)
    make_kept_case(editor, agent)
    assert [run.total for run in run_missing(editor, agent, cases=selection)] == [total]


def test_dismissing_the_case_that_failed_leaves_one_run_to_start(editor, agent, other, replay):
    run = replay(failures=1)
    call("evalCases.update", editor, run.results.get(verdict="failed").case_id, status="dismissed")
    assert get_run_coverage(editor, run.id).next_step == "confirm"
    assert [run.total for run in run_missing(editor, agent)] == [1]


def test_a_live_agent_is_untested_once_its_alias_means_another_model(editor, agent, case, replay, publish, settings):
    publish(replay())
    make_kept_case(editor, agent)
    assert list_model_changes(editor) == []
    settings.RAIZ_MODEL_ALIASES = {"arbolito/balanced": "another"}
    assert [(one.earlier_model, one.model) for one in list_model_changes(editor)] == [("agent", "another")]
    replay(case, failures=1)
    assert len(list_model_changes(editor, agent.id)) == 1
    replay(case, repeats=4)
    assert list_model_changes(editor) == []
