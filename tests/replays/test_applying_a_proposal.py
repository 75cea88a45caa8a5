import pytest

from evals.runs.replays.publishing import apply_proposal
from raiz.agents.drafts import update_draft
from raiz.agents.operations import update_agent
from raiz.common.errors import InvalidState
from tests.factories import make_kept_case, make_replay


@pytest.fixture
def proposal(work, editor, agent, model):
    return work(make_replay(editor, agent, feedbackCaseId=make_kept_case(editor, agent).id))


def test_an_untouched_draft_becomes_what_the_run_tested_however_often_it_is_applied(api, proposal):
    for _ in range(2):
        assert api.post(f"/v1/raiz/eval-runs/{proposal.id}/apply").json()["contentSha256"] == proposal.stored.sha256


def test_the_drafts_own_edits_and_conflicts_stay(editor, agent, proposal):
    update_draft(editor, agent.id, {"instructions": "Mías."})
    update_agent(editor, agent.id, {"instructions": "De otra persona."})
    draft = apply_proposal(editor, proposal.id)
    assert (draft.content.instructions, draft.conflicts) == (f"Mías.{proposal.guidance}", ["instructions"])


def test_a_plain_replay_has_nothing_to_apply(editor, agent, proposal):
    with pytest.raises(InvalidState):
        apply_proposal(editor, make_replay(editor, agent).id)
