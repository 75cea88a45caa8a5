import pytest
from django_q.models import OrmQ

from evals.runs.engine.models import Run
from evals.runs.engine.operations import cancel_run, delete_run
from evals.runs.engine.queue import claim, requeue_abandoned
from raiz.agents.operations.agents import delete_agent
from raiz.workspaces.models import Notification
from tests.factories import make_agent, make_evaluation, make_kept_case, make_replay


@pytest.fixture
def replays(editor, model, settings):
    settings.RAIZ_WORKERS = 8

    def start(count):
        agent = make_agent(editor)
        make_kept_case(editor, agent)
        return [make_replay(editor, agent) for _ in range(count)]

    return start


def sent():
    return [task.args()[0] for task in OrmQ.objects.order_by("id")]


def test_a_waiting_run_has_no_task_however_often_the_sweep_looks(replays):
    runs = replays(12)
    for run_id in sent():
        claim(run_id)
    requeue_abandoned(), requeue_abandoned()
    assert sent() == [run.id for run in runs[:5]]


def test_another_agents_replay_starts_at_once_and_a_third_takes_the_next_free_place(editor, replays):
    many, (second,), (third,) = replays(12), replays(1), replays(1)
    assert sent()[5:] == [second.id]
    cancel_run(editor, many[0].id)
    assert sent()[5:] == [second.id, third.id]


def test_each_run_that_ends_sends_the_next(work, replays):
    replays(7)
    work()
    assert list(Run.objects.values_list("status", flat=True)) == ["completed"] * 7


def test_a_notification_does_not_outlive_its_run(editor, agent, model):
    deleted, kept = (cancel_run(editor, make_evaluation(editor, agent).id) for _ in "12")
    delete_run(editor, deleted.id)
    assert Notification.objects.get().facts["runId"] == kept.id
    delete_agent(editor, agent.id)
    assert not Notification.objects.exists()
