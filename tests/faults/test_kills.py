"""Whatever dies, the run goes on, and no result is lost or doubled."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from django.db import connection

from evals.runs.engine.models import Run
from evals.runs.engine.runner import MAX_CRASHES
from raiz.workspaces.models import Workspace
from tests.factories import make_agent, make_evaluation, make_kept_case, make_member, make_replay
from tests.faults.processes import CONCURRENCY, LEASE, WORKERS, is_running, wait_for
from tests.faults.runs import assert_finishes_whole, ended, start_simulation
from tests.scripted_model import REPLY, Calls


def test_a_worker_that_is_killed_at_work_is_replaced_alone(launch, editor, agent, model):
    raiz = launch("worker")
    run = start_simulation(editor, agent, model)
    others = set(raiz.pool()) - {raiz.worker_of(run)}
    raiz.worker_of(run).kill()
    assert_finishes_whole(run, model)
    takers = raiz.takings(run)  # Each exits after its task.
    assert len(takers) >= 2 and {is_running(other) for other in others if other.pid not in takers} == {True}


def test_killing_idle_workers_leaves_no_lock_held(launch, editor, agent, model):
    raiz = launch("worker")
    run = start_simulation(editor, agent, model)
    for idle in set(sorted(raiz.pool(), key=lambda process: process.pid)[:WORKERS]) - {raiz.worker_of(run)}:
        if is_running(idle):
            idle.kill()  # One of them holds the queue's lock.
    assert_finishes_whole(run, model)
    make_kept_case(editor, agent)
    assert ended(make_replay(editor, agent)).has_passed


def test_a_run_survives_the_death_of_everything(launch, editor, agent, model):
    raiz = launch("start", "--port=0")
    run = start_simulation(editor, agent, model)
    raiz.kill()
    assert Run.objects.get().status == "running"
    launch("worker")
    assert_finishes_whole(run, model)


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_ending_the_main_process_hands_runs_to_another_and_leaves_no_orphan(launch, editor, agent, model, ending):
    """The leases are far too long to run out here."""
    pair = [launch("start", "--port=0", RAIZ_LEASE_SECONDS=600), launch("worker", RAIZ_LEASE_SECONDS=600)]
    for raiz in pair:
        raiz.wait_until_up()
    run = start_simulation(editor, agent, model)
    other, owner = sorted(pair, key=lambda raiz: raiz.takings(run))
    assert len(owner.family()) > 4
    getattr(owner.main, ending)()
    assert_finishes_whole(run, model)
    wait_for(lambda: not owner.family())
    assert other.takings(run)
    assert owner.cluster().exists() == (ending == "kill")


def test_a_worker_that_wakes_after_losing_its_run_writes_nothing(launch, editor, agent, model):
    if connection.vendor == "sqlite":
        pytest.skip("A frozen process may hold the only write lock.")
    raiz = launch("worker")
    run = start_simulation(editor, agent, model)
    frozen = raiz.worker_of(run)
    frozen.suspend()
    wait_for(lambda: len(raiz.takings(run)) > 1)
    frozen.resume()
    assert_finishes_whole(run, model, most_wasted=10 * CONCURRENCY)  # It goes on calling until it tries to save.


def test_a_run_that_keeps_killing_its_worker_fails_and_others_go_on(launch, editor, agent, model):
    def kill_the_caller(request):
        raiz.worker_of(run).kill()

    make_kept_case(editor, agent)
    run = make_replay(editor, agent)
    model.agent = kill_the_caller
    raiz = launch("worker", RAIZ_LEASE_SECONDS=1)
    assert (ended(run).status, ended(run).error_code) == ("failed", "CRASHED")
    assert 1 < len(model.requests) <= MAX_CRASHES
    model.agent = None
    assert ended(make_replay(editor, agent)).has_passed


def test_a_booking_that_was_interrupted_is_never_sent_again(launch, editor, model):
    bookings = []

    class Calendar(BaseHTTPRequestHandler):
        def do_POST(self):
            bookings.append(self.path)
            psutil.Process(raiz.takings(run)[-1]).kill()

    with ThreadingHTTPServer(("127.0.0.1", 0), Calendar) as calendar:
        threading.Thread(target=calendar.serve_forever, args=(0.02,), daemon=True).start()
        book = {"name": "agendar", "request": {"method": "POST", "url": f"http://127.0.0.1:{calendar.server_port}/"}}
        model.agent = lambda request: REPLY if request["messages"][-1]["role"] == "tool" else Calls("agendar")
        agent = make_agent(editor, integrationSkills=[book | {"description": "Agenda", "inSimulation": "call"}])
        run = make_evaluation(editor, agent, count=1)
        raiz = launch("worker")
        result = ended(run).results.get()
        calendar.shutdown()
    assert (len(bookings), result.error_code, result.score, ended(run).status) == (1, "INTERRUPTED", None, "completed")


def test_two_starts_share_a_new_database_and_outlive_its_restarts(own_postgres, launch, model):
    pair = [launch("start", "--port=0"), launch("start", "--port=0")]
    wait_for(lambda: "server_cluster" in connection.introspection.table_names())
    for raiz in pair:
        raiz.wait_until_up()
    editor = make_member(Workspace.objects.create(name="Clínica"), "editor")
    run = start_simulation(editor, make_agent(editor), model)
    pools = [process for raiz in pair for process in raiz.pool()]
    for downtime in (0, LEASE + 1):
        saved = run.finished_results.count()
        connection.close()
        own_postgres("stop", "--mode=immediate")
        time.sleep(downtime)
        own_postgres("start")
        wait_for(lambda saved=saved: run.finished_results.count() > saved)
    assert_finishes_whole(run, model)
    takers = [pid for raiz in pair for pid in raiz.takings(run)]
    assert {is_running(process) for process in pools if process.pid not in takers} == {True}
