import pytest

from raiz.common.errors import InvalidInput
from raiz.conversations.operations.conversations import delete_conversation
from tests.factories import make_kept_case, make_replay
from tests.scripted_model import BAD, Raw


@pytest.fixture
def case(work, editor, agent, model):
    return make_kept_case(editor, agent)


@pytest.mark.parametrize(
    ("replies", "verdict", "unstable"),
    [
        ([None], "passed", False),
        ([None, BAD, None], "failed", True),
        ([BAD], "failed", False),
        ([None, Raw(400), None], "error", False),
    ],
)
def test_a_case_passes_only_if_every_repeat_does(api, editor, agent, case, model, work, replies, verdict, unstable):
    model.agent = replies
    run = api.get(f"/v1/raiz/eval-runs/{work(make_replay(editor, agent, repeats=3)).id}").json()
    (result,) = run["results"]
    assert (result["verdict"], result["unstable"], len(result["attempts"])) == (verdict, unstable, 3)
    assert (run["total"], run["repeats"], run["unstable"]) == (1, 3, int(unstable))
    assert (result["reply"] == BAD) == (verdict == "failed")


@pytest.mark.parametrize("repeats", [0, 6, "many"])
def test_repeats_go_from_one_to_five(editor, agent, case, repeats):
    with pytest.raises(InvalidInput):
        make_replay(editor, agent, repeats=repeats)


def test_a_resumed_run_keeps_the_repeats_that_it_had_saved(editor, agent, case, model, work):
    run = make_replay(editor, agent, repeats=3)
    run.results.update(attempts=[{"verdict": "failed", "reply": BAD}])
    assert work(run).results.get().unstable
    assert len(model.prompts("agent")) == 2


def test_erasure_takes_the_text_of_every_repeat(editor, agent, case, model, work):
    model.agent = BAD
    run = work(make_replay(editor, agent, repeats=2))
    delete_conversation(editor, case.conversation_id)
    kept = [(attempt["verdict"], attempt["reply"], attempt["reasons"]) for attempt in run.results.get().attempts]
    assert kept == [("failed", None, [])] * 2
