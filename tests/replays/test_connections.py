from contextlib import ExitStack

import pytest

from evals.runs.replays.models import AttemptRecord
from raiz.workspaces.operations.connections import ConnectionForm, add_connection, choose_models, update_connection
from tests.factories import make_kept_case, make_replay
from tests.llm import stand_ins
from tests.llm.stand_ins import KEY, StandIn


@pytest.fixture
def claude(admin, model):
    with ExitStack() as stack:
        stack.callback(
            (server := StandIn(lambda request: stand_ins.claude_says({"type": "text", "text": "Hola"}))).stop
        )
        add_connection(admin, at(server.url))
        yield server


def at(url):
    return ConnectionForm("anthropic", base_url=url, api_key=KEY, model="claude-haiku-4-5")


def test_the_agent_answers_on_one_connection_and_is_judged_on_another(work, admin, agent, model, claude):
    choose_models(admin, {"agent": ("anthropic", ""), "judge": ("server", "")})
    make_kept_case(admin, agent)
    run = make_replay(admin, agent)
    choose_models(admin, {})  # The run keeps what its names meant.
    run = work(run)
    assert run.model_names == {"agent": "anthropic::claude-haiku-4-5", "judge": "judge"}
    assert [record.verdict for record in AttemptRecord.objects.all()] == ["passed"]
    assert [(one.body["model"], one.headers["authorization"]) for one in claude.seen] == [
        ("claude-haiku-4-5", f"Bearer {KEY}")
    ]
    assert [(one["model"], one["headers"]["authorization"]) for one in model.requests] == [("judge", "Bearer test-key")]


def test_a_candidate_names_a_connection_and_each_attempt_keeps_where_it_was_served(work, admin, agent, claude):
    make_kept_case(admin, agent)
    first = work(make_replay(admin, agent, candidate={"model": "anthropic::other"}))
    moved = make_replay(admin, agent, candidate={"model": "anthropic::other"})
    update_connection(admin, "anthropic", at(f"{claude.url}/elsewhere"))
    moved = work(moved)
    before, after = AttemptRecord.objects.order_by("id").values_list("origin", flat=True)
    assert [one.body["model"] for one in claude.seen] == ["other", "other"]
    assert before != after
    assert (first.model_origins["agent"], moved.model_origins["agent"]) == (before, f"{before}+{after}")
