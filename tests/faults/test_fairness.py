"""Large evaluations hold up neither a replay nor a contact."""

import threading

from evals.runs.engine.models import Run
from raiz.conversations.operations.turns import reply
from raiz.jobs.models import WaitingReply
from tests.factories import contact, make_agent, make_conversation, make_evaluation, make_kept_case, make_replay
from tests.faults.processes import CONCURRENCY, wait_for
from tests.faults.runs import ended
from tests.scripted_model import REPLY, Raw


def test_a_replay_and_a_reply_pass_evaluations_that_would_fill_every_worker(launch, editor, agent, model):
    released = threading.Event()
    model.customer = lambda request: released.wait(60) and None
    for tested in [agent, make_agent(editor)] * 2 + [agent]:
        make_evaluation(editor, tested)
    launch("worker", RAIZ_LEASE_SECONDS=15)
    wait_for(lambda: len(model.requests) >= 2)
    make_kept_case(editor, agent)
    assert ended(make_replay(editor, agent)).has_passed
    assert reply(editor, make_conversation(editor, agent, [contact("Hola")]).id).text == REPLY
    assert sorted(Run.objects.filter(kind="simulated").values_list("status", flat=True)) == [
        *["queued"] * 3,
        *["running"] * 2,
    ]
    released.set()
    wait_for(lambda: Run.objects.filter(kind="simulated", status="completed").count() == 5)


def test_runs_in_another_process_give_way_to_a_rate_limited_reply(launch, editor, agent, model):
    """The provider refuses the contact for as long as the run keeps calling."""
    calls_seen = []

    def refuse_the_contact_while_busy(request):
        if "Soy real" not in request["messages"][-1]["content"]:
            return None
        calls_seen.append(sum("Soy real" not in one["messages"][-1]["content"] for one in model.requests))
        is_quiet = calls_seen[-3:] == calls_seen[-1:] * 3
        return None if is_quiet else Raw(429, headers={"retry-after-ms": 200})

    model.agent, model.latency = refuse_the_contact_while_busy, 0.05
    launch("worker", RAIZ_LEASE_SECONDS=15)
    run = make_evaluation(editor, agent, count=200)
    wait_for(run.finished_results.exists)
    assert reply(editor, make_conversation(editor, agent, [contact("Soy real")]).id).text == REPLY
    assert Run.objects.get().is_active and not WaitingReply.objects.exists()
    wait_for(lambda: len(model.requests) > len(calls_seen) + calls_seen[-1] + 4 * CONCURRENCY)


def test_the_processes_that_fork_have_one_thread(launch, editor, agent, model):
    raiz = launch("worker")
    make_kept_case(editor, agent)
    ended(make_replay(editor, agent))
    forking = [raiz.main, *(service for service in raiz.main.children() if service.children())]
    assert [process.num_threads() for process in forking] == [1, 1]
