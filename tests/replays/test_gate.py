import pytest

from evals.runs.engine.operations import delete_run
from raiz.agents.drafts import publish_draft, restore_version, update_draft
from raiz.agents.operations import update_agent
from raiz.agents.publishing import GateUnmet
from raiz.common.errors import InvalidState, VersionConflict
from tests.factories import make_agent, make_kept_case, make_replay
from tests.scripted_model import BAD

CHANGE = {"instructions": "Ofrece siempre otra sede."}


@pytest.fixture
def gated(work, editor, model):
    agent = make_agent(editor, settings={"evalGate": True})
    make_kept_case(editor, agent)
    return agent


def reason_for_refusing(actor, agent, **body):
    with pytest.raises(GateUnmet) as refusal:
        update_agent(actor, agent.id, body)
    return refusal.value.details["reason"]


def test_a_passing_run_of_the_same_content_opens_the_gate_and_is_kept_as_proof(editor, gated, work):
    run = work(make_replay(editor, gated, candidate=CHANGE))
    published = update_agent(editor, gated.id, CHANGE | {"evalRunId": run.id})
    assert (published.live.eval_run_id, published.live.created_by) == (run.id, editor.name)
    with pytest.raises(InvalidState):
        delete_run(editor, run.id)


def test_each_reason_for_refusing_is_given_in_its_order(editor, gated, model, work):
    assert reason_for_refusing(editor, gated, **CHANGE) == "missing_run"
    assert reason_for_refusing(editor, gated, **CHANGE, evalRunId="evr_none") == "unknown_run"
    model.agent = BAD
    run = make_replay(editor, gated, candidate=CHANGE)
    assert reason_for_refusing(editor, gated, instructions="Otra.", evalRunId=run.id) == "not_completed"
    work()
    assert reason_for_refusing(editor, gated, instructions="Otra.", evalRunId=run.id) == "different_content"
    assert reason_for_refusing(editor, gated, **CHANGE, evalRunId=run.id) == "not_all_passed"


def test_a_run_goes_stale_when_its_alias_comes_to_mean_another_model(editor, gated, work, settings):
    run = work(make_replay(editor, gated, candidate=CHANGE))
    settings.RAIZ_MODEL_ALIASES = {"arbolito/balanced": "another"}
    assert reason_for_refusing(editor, gated, **CHANGE, evalRunId=run.id) == "different_content"


def test_one_request_cannot_switch_the_gate_off_and_slip_a_change_through(editor, gated):
    assert reason_for_refusing(editor, gated, **CHANGE, settings={"evalGate": False}) == "missing_run"
    assert not gated.setting_changes.exists()


def test_switching_the_gate_is_recorded(editor, gated):
    update_agent(editor, gated.id, {"settings": {"evalGate": False}})
    assert list(gated.setting_changes.values_list("setting", "value", "created_by")) == [("evalGate", False, "Editor")]


def test_a_stale_version_is_reported_before_the_gate(editor, gated):
    with pytest.raises(VersionConflict):
        update_agent(editor, gated.id, CHANGE | {"expectedVersion": 7})


def test_a_restored_version_goes_through_the_gate_too(editor, gated, work):
    first = gated.live_id
    run = work(make_replay(editor, gated, candidate=update_draft(editor, gated.id, CHANGE).candidate))
    publish_draft(editor, gated.id, {"evalRunId": run.id})
    assert restore_version(editor, gated.id, first).candidate == {"instructions": gated.content.instructions}
    with pytest.raises(GateUnmet):
        publish_draft(editor, gated.id, {})


def test_with_the_gate_off_a_version_cites_only_a_run_that_would_have_opened_it(editor, gated, model, work):
    update_agent(editor, gated.id, {"settings": {"evalGate": False}})
    model.agent = BAD
    run = work(make_replay(editor, gated, candidate=CHANGE))
    assert update_agent(editor, gated.id, CHANGE | {"evalRunId": run.id}).live.eval_run_id is None
