"""A simulation whose every call can be counted."""

from evals.runs.engine.models import Run
from raiz.conversations.models import Conversation
from tests.factories import make_evaluation
from tests.faults.processes import CONCURRENCY, wait_for

COUNT, TURNS = 20, 2
NEEDED_CALLS = 3 + COUNT * (2 * TURNS + 1)  # The situations, two batches of scenarios, then each turn and the judge.


def start_simulation(editor, agent, model):
    """Returns once some results are saved and others are under way."""
    model.latency = 0.15
    run = make_evaluation(editor, agent, count=COUNT)
    wait_for(run.finished_results.exists)
    return run


def ended(run):
    wait_for(Run.objects.filter(pk=run.id).exclude(completed_at=None).exists)
    return type(run).objects.get(pk=run.id)


def assert_finishes_whole(run, model, most_wasted=4 * CONCURRENCY):
    model.latency = 0
    run = ended(run)
    assert (run.status, run.summary["metrics"]["scored"], run.score) == ("completed", COUNT, 100)
    chats = Conversation.objects.filter(agent=run.agent)
    assert [[said.role for said in chat.transcript()] for chat in chats] == [["contact", "agent"] * TURNS] * COUNT
    assert 0 <= len(model.requests) - NEEDED_CALLS <= most_wasted
    assert run.created_by.notifications.filter(kind="run_ended").count() == 1
