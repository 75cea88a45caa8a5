import pytest

from evals.runs.replays.operations import apply_proposal, replay_again
from raiz.agents.operations.drafts import discard_draft
from raiz.common.errors import InvalidState
from tests.edge import call
from tests.factories import make_kept_case, make_replay


@pytest.fixture
def proposal(work, editor, agent, model):
    return work(make_replay(editor, agent, feedbackCaseId=make_kept_case(editor, agent).id))


def test_an_untouched_draft_becomes_what_the_run_tested_however_often_it_is_applied(api, proposal):
    for _ in range(2):
        assert api.post(f"/v1/raiz/eval-runs/{proposal.id}/apply").json()["contentSha256"] == proposal.stored.sha256


def test_the_drafts_own_edits_and_conflicts_stay(editor, agent, proposal):
    call("drafts.update", editor, agent.id, instructions="Mías.")
    call("agents.update", editor, agent.id, instructions="De otra persona.")
    draft = apply_proposal(editor, proposal.id)
    assert (draft.content.instructions, draft.conflicts) == (f"Mías.{proposal.guidance}", ["instructions"])


def test_a_plain_replay_has_nothing_to_apply(editor, agent, proposal):
    with pytest.raises(InvalidState):
        apply_proposal(editor, make_replay(editor, agent).id)


def test_replaying_a_proposal_again_keeps_the_proposal(editor, agent, proposal, work):
    call("agents.update", editor, agent.id, instructions="De otra persona.")
    again = work(replay_again(editor, proposal.id))
    kept = ("proposal", "feedback_case_id", "proposed_instructions", "guidance", "stored_id")
    assert [getattr(again, name) for name in kept] == [getattr(proposal, name) for name in kept]
    assert apply_proposal(editor, again.id).content.instructions == f"De otra persona.{proposal.guidance}"


def test_guidance_that_was_edited_in_the_draft_is_not_added_twice(editor, agent, proposal, work):
    again = work(replay_again(editor, proposal.id))
    edited = apply_proposal(editor, proposal.id).content.instructions.replace("del modelo", "de la clínica")
    call("drafts.update", editor, agent.id, instructions=edited)
    assert {apply_proposal(editor, run.id).content.instructions for run in (proposal, again)} == {edited}


def test_guidance_that_was_discarded_can_be_applied_again(editor, agent, proposal):
    apply_proposal(editor, proposal.id)
    discard_draft(editor, agent.id)
    call("drafts.update", editor, agent.id, instructions="Otras instrucciones, escritas a mano.")
    assert apply_proposal(editor, proposal.id).content.instructions.endswith(proposal.guidance)
