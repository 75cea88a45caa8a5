"""Ways in which ordinary use could get a bad change through."""

from importlib import import_module

import pytest
from django.apps import apps

from evals.runs.engine.models import RunStatus
from evals.runs.replays.attempts import Examiner
from evals.runs.replays.models import AttemptRecord, Replay
from raiz.agents.models import Agent
from raiz.common.errors import InvalidInput, InvalidState, VersionConflict
from raiz.llm.errors import Outage, ProviderDown
from tests.edge import call
from tests.factories import make_agent, make_replay
from tests.gate.conftest import CHANGE
from tests.scripted_model import BAD, Raw

WHY = "La sede Norte cerró hoy."


def waive_coverage(actor, agent):
    call("agents.update", actor, agent.id, settings={"evalGateStrict": False})


def test_a_passing_run_of_the_same_content_opens_the_gate_and_is_kept_as_proof(editor, case, replay, publish):
    run = replay()
    version = publish(run)
    assert (version.eval_run_id, version.created_by, version.is_tested) == (run.id, editor.name, True)
    with pytest.raises(InvalidState):
        call("evalRuns.delete", editor, run.id)


def test_each_reason_for_refusing_is_given_in_its_order(editor, agent, case, other, model, work, replay, publish):
    assert publish() == "missing_run"
    assert publish(evalRunId="evr_none") == "unknown_run"
    model.agent = BAD
    failed = make_replay(editor, agent, candidate=CHANGE, caseIds=[case.id])
    assert publish(failed, instructions="Otra.") == "not_completed"
    work()
    assert publish(failed, instructions="Otra.") == "different_content"
    assert publish(failed) == "not_all_passed"
    assert publish(replay(case)) == "failing_cases"
    assert publish(replay(case, repeats=3)) == "incomplete_coverage"
    assert publish(replay(other)).is_tested


def test_one_easy_case_opens_the_gate_only_where_coverage_is_waived_and_is_not_called_tested(
    editor, agent, case, other, replay, publish
):
    run = replay(case)
    assert publish(run) == "incomplete_coverage"
    waive_coverage(editor, agent)
    version = publish(run)
    assert (version.eval_run_id, version.is_tested, version.unpassed_case_ids) == (run.id, False, [other.id])


@pytest.mark.parametrize("is_waived", [False, True])
def test_an_older_pass_does_not_hide_the_latest_failure(editor, agent, case, replay, publish, is_waived):
    if is_waived:
        waive_coverage(editor, agent)
    passed, _ = replay(), replay(failures=1)
    assert publish(passed) == "failing_cases"


def test_deleting_the_failed_run_hides_nothing(editor, case, replay, publish):
    call("evalRuns.delete", editor, replay(failures=1).id)
    assert publish(replay()) == "failing_cases"


def test_a_failed_repeat_counts_though_its_run_never_finished(editor, agent, case, work, replay, publish, monkeypatch):
    answers = [{"verdict": "failed"}]

    async def attempt(*arguments):
        if not answers:
            raise ProviderDown(Outage.QUOTA, "agent")
        return answers.pop()

    with monkeypatch.context() as patch:
        patch.setattr(Examiner, "attempt", attempt)
        stopped = work(make_replay(editor, agent, candidate=CHANGE, repeats=2))
    assert (stopped.status, stopped.finished_results.count()) == (RunStatus.FAILED, 0)
    assert publish(replay()) == "failing_cases"


def test_the_passes_of_a_cancelled_run_count_too(case, other, replay, publish):
    Replay.objects.filter(pk=replay(case).id).update(status=RunStatus.CANCELLED)
    assert publish(replay(other)).is_tested


def test_nothing_is_published_while_another_replay_of_it_runs(editor, agent, case, replay, publish):
    passed = replay()
    running = make_replay(editor, agent, candidate=CHANGE)
    assert publish(passed) == "not_completed"
    call("evalRuns.cancel", editor, running.id)
    assert publish(passed).is_tested


def test_an_error_is_neither_a_pass_nor_a_failure(editor, agent, case, other, model, work, replay, publish):
    model.agent = Raw(400)
    work(make_replay(editor, agent, candidate=CHANGE))
    assert publish(replay(case)) == "incomplete_coverage"
    assert publish(replay(other)).is_tested


@pytest.mark.parametrize(
    "edit",
    [{"expectation": "Otra."}, {"preferredResponse": "Otra."}, {"toolResults": [{"name": "cupos", "result": 1}]}],
)
def test_a_case_edited_since_its_run_must_run_again(editor, case, replay, publish, edit):
    run = replay()
    call("evalCases.update", editor, case.id, **edit)
    assert publish(run) == "incomplete_coverage"


def test_restoring_a_wording_restores_its_attempts(editor, case, replay, publish):
    replay(failures=1)
    call("evalCases.update", editor, case.id, expectation="Más fácil.")
    easy = replay()
    call("evalCases.update", editor, case.id, expectation=case.expectation)
    assert publish(easy) == "failing_cases"


def test_dismissing_a_case_and_keeping_it_again_clears_no_failure(editor, case, replay, publish):
    replay(failures=1)
    for status in ("dismissed", "kept"):
        call("evalCases.update", editor, case.id, status=status)
    assert publish(replay()) == "failing_cases"


@pytest.mark.parametrize("way_out", ["reword", "dismiss", "erase"])
def test_a_failure_that_was_set_aside_stays_in_the_versions_proof(editor, case, other, replay, publish, way_out):
    replay(case, failures=1)
    if way_out == "erase":
        call("conversations.delete", editor, case.conversation_id)
    else:
        edit = {"expectation": f"{case.expectation} "} if way_out == "reword" else {"status": "dismissed"}
        call("evalCases.update", editor, case.id, **edit)
    assert [(one["case_id"], one["failures"]) for one in publish(replay()).proof.set_aside] == [(case.id, 1)]


@pytest.mark.parametrize("is_waived", [False, True])
def test_dismissing_every_case_leaves_nothing_to_vouch_for_a_change(editor, agent, case, replay, publish, is_waived):
    if is_waived:
        waive_coverage(editor, agent)
    run = replay()
    call("evalCases.update", editor, case.id, status="dismissed")
    assert publish(run) == "incomplete_coverage"


def test_another_judge_clears_no_failure(case, replay, publish, settings):
    replay(failures=1)
    settings.RAIZ_JUDGE_MODEL = "customer"
    assert publish(replay()) == "failing_cases"


def test_attempts_belong_to_the_model_that_the_alias_meant(case, other, replay, publish, settings):
    on_the_first = replay(case)
    replay(other, failures=1)
    settings.RAIZ_MODEL_ALIASES = {"arbolito/balanced": "another"}
    assert publish(on_the_first) == "different_content"
    assert publish(replay(other)) == "incomplete_coverage"
    settings.RAIZ_MODEL_ALIASES = {}
    assert publish(on_the_first) == "failing_cases"


def test_what_the_trial_model_answered_vouches_for_no_other_model(case, other, replay, publish):
    run = replay()
    Replay.objects.update(trial_model=True)
    AttemptRecord.objects.update(trial_model=True)
    assert (publish(run), publish(replay(case))) == ("different_content", "incomplete_coverage")


@pytest.mark.parametrize("setting", ["evalGate", "evalGateStrict"])
def test_one_request_cannot_relax_the_gate_and_pass_it(agent, case, other, replay, publish, setting):
    assert publish(replay(case), settings={setting: False}) == "incomplete_coverage"
    assert not agent.setting_changes.exists()


def test_switching_the_gate_is_recorded(editor, agent):
    call("agents.update", editor, agent.id, settings={"evalGate": False})
    assert list(agent.setting_changes.values_list("setting", "value", "created_by")) == [("evalGate", False, "Editor")]


def test_a_stale_version_is_reported_before_the_gate(publish):
    with pytest.raises(VersionConflict):
        publish(expectedVersion=7)


def test_a_restored_version_meets_what_has_failed_on_it_since(api, editor, agent, case, replay, publish):
    first = replay(candidate={})
    publish(replay())
    replay(candidate={"instructions": agent.content.instructions}, failures=1)
    call("agents.restore", editor, agent.id, agent.live_id)
    refused = api.post(f"/v1/raiz/agents/{agent.id}/draft/publish", {"evalRunId": first.id}).json()
    assert refused["error"]["details"] == {"reason": "failing_cases", "caseIds": [case.id]}


def test_with_the_gate_off_a_version_cites_only_a_run_that_would_have_opened_it(editor, agent, case, replay, publish):
    call("agents.update", editor, agent.id, settings={"evalGate": False})
    replay(failures=1)
    version = publish(replay())
    assert (version.eval_run_id, version.is_tested, version.unpassed_case_ids) == (None, False, [case.id])


def test_an_override_keeps_who_why_and_what_had_not_passed_and_tells_the_admins(
    api, admin, editor, agent, case, other, replay
):
    replay(case)
    call("drafts.update", editor, agent.id, **CHANGE)
    call("drafts.publish", editor, agent.id, overrideReason=WHY)
    version = api.get(f"/v1/raiz/agents/{agent.id}/versions").json()["data"][0]
    kept = [version[name] for name in ("overrideReason", "createdBy", "unpassedCaseIds", "evalRunId", "tested")]
    assert kept == [WHY, editor.name, [other.id], None, False]
    proof = api.get(f"/v1/raiz/agents/{agent.id}/versions/{version['id']}/proof").json()
    assert [(one["caseId"], one["standing"]) for one in proof["cases"]] == [(other.id, "untested"), (case.id, "passed")]
    told = [actor.user.notifications.filter(kind="gate_overridden").count() for actor in (admin, editor)]
    assert told == [1, 0]


def test_an_override_is_never_called_tested(case, replay, publish):
    replay()
    assert not publish(overrideReason=WHY).is_tested


@pytest.mark.parametrize(
    "body",
    [{"overrideReason": "Corto"}, {"overrideReason": "x" + " " * 20}, {"overrideReason": WHY, "evalRunId": "evr_1"}],
)
def test_an_override_takes_a_real_reason_and_no_run(publish, body):
    with pytest.raises(InvalidInput):
        publish(**body)


def test_the_upgrade_asks_every_agent_for_full_coverage_and_says_so(editor):
    waived, plain = (make_agent(editor, settings=chosen) for chosen in ({"evalGateStrict": False}, {"evalGate": True}))
    import_module("evals.gate.migrations.0002_require_every_case").require_every_case(apps, None)
    assert [Agent.objects.get(pk=one.id).settings for one in (waived, plain)] == [
        {"evalGate": False, "evalGateStrict": True},
        {"evalGate": True, "evalGateStrict": True},
    ]
    assert list(waived.setting_changes.values_list("setting", "value")) == [("evalGateStrict", True)]
