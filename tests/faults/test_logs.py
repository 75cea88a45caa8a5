import logging

from django_q.models import Task
from django_q.tasks import async_task

from raiz.common.logs import PrivateFormatter, about_run
from tests.factories import bot, contact, make_kept_case, make_replay
from tests.faults.processes import wait_for
from tests.faults.runs import ended
from tests.scripted_model import Raw

PATIENT = "cédula 52987654"


def test_logs_name_the_run_and_never_quote_a_patient(launch, editor, agent, model):
    make_kept_case(editor, agent, [contact(PATIENT), bot("No quedan cupos.")])
    model.agent = [Raw(500, PATIENT), Raw(200, PATIENT), Raw(400, PATIENT)]
    run = make_replay(editor, agent)
    async_task("builtins.int", PATIENT)  # A task whose exception quotes what it was given.
    raiz = launch("worker", RAIZ_LEASE_SECONDS=15)
    assert PATIENT in ended(run).results.get().error_detail
    wait_for(lambda: "builtins.int" in raiz.log.read_text() and "The run ended" in raiz.log.read_text())

    assert "52987654" not in raiz.log.read_text() + Task.objects.get().result
    of_the_run = [line for line in raiz.lines() if line.get("run") == run.id]
    assert {"SERVER_ERROR", "UNREADABLE", "MODEL_ERROR"} <= {line.get("code") for line in of_the_run}
    assert {"status": "completed", "done": 1, "total": 1}.items() <= of_the_run[-1].items()


def test_what_asyncio_quotes_of_a_task_is_cut(caplog):
    with about_run("evl_1"):
        logging.getLogger("asyncio").error("Task exception was never retrieved\nfuture: <Task %s>", PATIENT)
        line = PrivateFormatter().format(caplog.records[0])
    assert '"Task exception was never retrieved"' in line and '"run": "evl_1"' in line and "52987654" not in line


def test_a_failed_request_is_logged_by_its_route_and_not_its_token(client, db, caplog, monkeypatch):
    monkeypatch.setattr("raiz.accounts.operations.passwords.user_to_reset", lambda *link: 1 / 0)
    client.raise_request_exception = False
    client.get("/reset/mem_1/a-live-token")
    line = PrivateFormatter().format(caplog.records[-1])
    assert "/reset/<slug:member_id>" in line and "a-live-token" not in line
