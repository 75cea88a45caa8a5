"""Requests that arrive together have one clear winner, and none is a 500."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django import db
from rest_framework.test import APIClient

from evals.runs.engine.models import Run
from evals.runs.engine.runner import work_on
from raiz.conversations.models import Conversation
from tests.edge import call
from tests.factories import make_agent, make_conversation, make_evaluation, make_kept_case, make_replay
from tests.faults.processes import wait_for
from tests.scripted_model import Raw

ROUNDS = range(4)


@pytest.fixture
def race(transactional_db, api, caplog):
    """Runs requests, as (method, path, body), and functions, all at once. Returns their statuses and results."""

    def send(method, path, body=None):
        return getattr(APIClient(**api.defaults), method)(f"/v1/raiz{path}", body, format="json").status_code

    def at_once(*rivals):
        def go(rival):
            ready.wait()
            try:
                return rival(send) if callable(rival) else send(*rival)
            finally:
                db.connections.close_all()

        ready = threading.Barrier(len(rivals))
        with ThreadPoolExecutor(len(rivals)) as threads:
            return list(threads.map(go, rivals))

    yield at_once
    assert [record.message for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


def test_of_editors_who_save_one_draft_at_once_one_wins(race, agent):
    path = f"/agents/{agent.id}/draft"
    for number in ROUNDS:
        agent.draft.refresh_from_db()
        edits = [{"instructions": f"Regla {number}.{who}", "expectedVersion": agent.draft.version} for who in range(4)]
        statuses = race(*(("patch", path, edit) for edit in edits))
        agent.draft.refresh_from_db()
        assert sorted(statuses) == [200, 409, 409, 409]
        assert agent.draft.content.instructions == edits[statuses.index(200)]["instructions"]


def test_of_publishes_at_once_one_makes_the_version(race, editor, agent):
    for number in ROUNDS:
        call("drafts.update", editor, agent.id, instructions=f"Regla {number}")
        agent.refresh_from_db()
        publish = ("post", f"/agents/{agent.id}/draft/publish", {"expectedVersion": agent.version})
        assert sorted(race(*[publish] * 4)) == [200, 409, 409, 409]
    assert sorted(agent.versions.values_list("number", flat=True)) == [1, 2, 3, 4, 5]


def test_a_run_is_never_both_deleted_and_cited_by_a_version(race, work, editor, agent, model):
    make_kept_case(editor, agent)
    for number in ROUNDS:
        change = {"instructions": f"Regla {number}"}
        call("drafts.update", editor, agent.id, **change)
        run = work(make_replay(editor, agent, candidate=change))
        publish = ("post", f"/agents/{agent.id}/draft/publish", {"evalRunId": run.id})
        published, deleted = race(publish, ("delete", f"/eval-runs/{run.id}"))
        assert (published, deleted) == (200, 409 if agent.versions.filter(eval_run_id=run.id).exists() else 204)


def test_a_failed_run_is_either_resumed_once_or_deleted(race, work, editor, agent, model):
    model.customer = Raw(401)
    for _ in ROUNDS:
        path = f"/evaluations/{work(make_evaluation(editor, agent)).id}"
        resume = ("post", f"{path}/resume", {"confirmCost": True})
        assert sorted(race(resume, resume, ("delete", path))) in ([200, 409, 409], [204, 404, 404])


def test_a_task_that_arrives_twice_is_worked_once(race, editor, agent, model):
    run = make_evaluation(editor, agent, count=3)
    race(*[lambda send: work_on(run.id)] * 3)
    assert (len(model.prompts("judge")), Run.objects.get().status) == (3, "completed")


def test_deleting_an_agent_stops_its_run_and_leaves_nothing(race, editor, model, settings):
    def delete_midway(send):
        wait_for(run.finished_results.exists)
        return send("delete", f"/agents/{run.agent_id}")

    settings.RAIZ_MAX_CONCURRENCY = 4
    for _ in range(2):
        run = make_evaluation(editor, make_agent(editor), count=100)
        assert race(lambda send, run=run: work_on(run.id), delete_midway) == [None, 204]
        assert not Run.objects.exists() and not Conversation.objects.exists()
    assert len(model.prompts("judge")) < 200


def test_conversations_erased_under_a_run_leave_no_text_in_it(race, editor, agent, model, settings):
    def erase_all(send):
        wait_for(run.finished_results.exists)
        return {send("delete", f"/conversations/{chat_id}") for chat_id in chat_ids}

    settings.RAIZ_MAX_CONCURRENCY, model.latency = 2, 0.03
    for _ in range(20):
        make_conversation(editor, agent, status="closed")
    run = make_evaluation(editor, agent, "live", count=20)
    chat_ids = list(run.results.order_by("position").values_list("conversation_id", flat=True))
    assert race(lambda send: work_on(run.id), erase_all) == [None, {204}]
    assert (Run.objects.get().status, Run.objects.get().summary["done"]) == ("completed", 20)
    assert "del modelo" not in str(list(run.results.values()))
