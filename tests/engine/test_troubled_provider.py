import random
import threading

from evals.runs.panel.operations.status import get_status
from tests.factories import make_evaluation
from tests.scripted_model import Raw


def assert_all_scored(run):
    assert (run.status, run.summary["metrics"]["scored"], run.score) == ("completed", run.total, 100)


def test_a_tenth_of_calls_failing_costs_no_result(work, admin, agent, model):
    dice, faults = random.Random(7), [Raw(500), Raw(429), Raw(200, "<html>"), Raw(200, "", {"Content-Length": 9})]
    model.agent = model.judge = model.customer = lambda request: dice.choice(faults) if dice.random() < 0.1 else None
    run = work(make_evaluation(admin, agent, count=40))
    assert_all_scored(run)
    assert sum(fault["calls"] for fault in get_status(admin).faults) == len(model.requests) - run.usage["calls"] > 0


def test_a_provider_that_allows_16_at_a_time_costs_no_result(work, admin, agent, model, settings):
    seats, respond, refused = threading.Semaphore(16), model.respond, []

    def respond_if_there_is_room(request):
        if not seats.acquire(blocking=False):
            refused.append(request)
            return Raw(429)
        try:
            return respond(request)
        finally:
            seats.release()

    settings.RAIZ_MAX_CONCURRENCY, model.latency, model.respond = 64, 0.1, respond_if_there_is_room
    assert_all_scored(work(make_evaluation(admin, agent, count=64)))
    assert 0 < len(refused) < len(model.requests) / 2
