import threading

import pytest

from evals.runs.engine.models import Run
from evals.runs.engine.operations import resume_run
from tests.factories import make_evaluation, make_kept_case, make_replay
from tests.faults.processes import wait_for


@pytest.fixture
def hang(model):
    released = threading.Event()
    yield lambda request: released.wait(30) and None
    released.set()


@pytest.fixture
def impatient(settings):
    """`impatient(True)` makes calls time out soon."""
    return lambda is_on: setattr(settings, "RAIZ_TURN_TIMEOUT", 0.6 if is_on else 40)


@pytest.mark.parametrize(
    ("make", "role", "lanes"), [(make_replay, "agent", 1), (make_evaluation, "agent", 3), (make_evaluation, "judge", 2)]
)
def test_a_hang_fails_the_run_and_a_resume_takes_every_timed_out_item_again(
    work, editor, agent, model, settings, hang, impatient, make, role, lanes
):
    for _ in range(6):
        make_kept_case(editor, agent)
    settings.RAIZ_MAX_CONCURRENCY = lanes
    impatient(True), setattr(model, role, hang)
    run = work(make(editor, agent, **({"count": 6} if make is make_evaluation else {})))
    assert (run.status, run.error_code, run.summary["done"], run.is_waiting) == (
        "failed",
        "MODEL_UNAVAILABLE",
        0,
        False,
    )

    impatient(False), setattr(model, role, None)
    run = work(resume_run(editor, run.id))
    assert (run.status, list(run.finished_results.values_list("error_code", flat=True))) == ("completed", [None] * 6)


@pytest.mark.parametrize("hung", [0, 2])
def test_a_lone_timeout_is_its_items_result(work, editor, agent, model, settings, hang, impatient, hung):
    for _ in range(3):
        make_kept_case(editor, agent)
    settings.RAIZ_MAX_CONCURRENCY = 1
    impatient(True)
    model.agent = lambda request: hang(request) if len(model.prompts("agent")) == hung + 1 else None
    run = work(make_replay(editor, agent))
    assert (run.status, run.summary["done"], run.results.get(position=hung).error_code) == ("completed", 3, "TIMEOUT")


def test_results_say_when_a_run_is_waiting_on_the_provider(
    background_worker, api, client, editor, agent, model, settings
):
    answering = threading.Event()
    settings.RAIZ_TURN_TIMEOUT, model.agent = 4, lambda request: answering.wait(30) and None
    for _ in range(2):
        make_kept_case(editor, agent)
    settings.RAIZ_MAX_CONCURRENCY = 1
    client.force_login(editor.user)
    client.get(f"/agents/{agent.id}/cases")  # The first page is slow to draw.
    run = make_replay(editor, agent)
    wait_for(Run.objects.filter(is_waiting=True).exists)
    assert api.get(f"/v1/raiz/eval-runs/{run.id}").json()["waitingOnProvider"]
    assert 'id="run-waiting"' in client.get(f"/replays/{run.id}").text
    answering.set()
    wait_for(Run.objects.filter(status="completed", is_waiting=False).exists)
