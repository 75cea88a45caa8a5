from importlib import import_module
from unittest.mock import Mock

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from evals.cases.models import wording
from evals.checks.replay_judge import ReplyJudge
from evals.runs.engine.session import Session
from evals.runs.replays.models import AttemptRecord
from raiz.agents.operations.agents import delete_agent
from raiz.conversations.operations.conversations import delete_conversation
from tests.edge import call
from tests.factories import make_kept_case, make_replay
from tests.scripted_model import BAD, Raw


@pytest.fixture
def case(work, editor, agent, model):
    return make_kept_case(editor, agent, toolResults=[{"name": "cupos", "result": {"sí": True}}])


def recorded():
    names = [field.attname for field in AttemptRecord._meta.fields if field.name not in ("id", "created_at")]
    return list(AttemptRecord.objects.order_by("result_id", "number").values(*names))


def test_an_attempt_is_recorded_once_however_often_its_batch_is_saved(editor, agent, case, model, work, monkeypatch):
    write = Session._write
    monkeypatch.setattr(Session, "_write", lambda *batch, **progress: [write(*batch, **progress) for _ in range(2)])
    model.agent = [None, BAD, Raw(400)]
    work(make_replay(editor, agent, repeats=3))
    assert sorted(one["verdict"] for one in recorded()) == ["error", "failed", "passed"]
    assert {one["wording"] for one in recorded()} == {wording(case)}


def test_a_fault_of_raiz_is_an_attempt_like_any_other_error(editor, agent, case, model, work, monkeypatch):
    rulings = [Mock(side_effect=KeyError), ReplyJudge.rule]
    monkeypatch.setattr(ReplyJudge, "rule", lambda *given: rulings.pop(0)(*given))
    model.agent = BAD
    result = work(make_replay(editor, agent, repeats=2)).results.get()
    assert sorted(one["verdict"] for one in recorded()) == ["error", "failed"]
    assert (result.verdict, {one.get("error_code") for one in result.attempts}) == ("failed", {"INTERNAL", None})


def test_the_record_outlives_its_run_and_its_conversation_but_not_its_agent(editor, agent, case, work):
    run = work(make_replay(editor, agent, feedbackCaseId=case.id))
    before = recorded()
    call("evalRuns.delete", editor, run.id)
    delete_conversation(editor, case.conversation_id)
    assert recorded() == before and [one["content_sha256"] for one in before] == [run.content.sha256]
    delete_agent(editor, agent.id)
    assert recorded() == []


def test_the_upgrade_records_past_attempts_as_a_run_would_have(editor, agent, case, model, work):
    model.agent = [BAD, None]
    work(make_replay(editor, agent, repeats=2))
    before = recorded()
    AttemptRecord.objects.all().delete()
    earlier = MigrationExecutor(connection).migrate([("replays", "0006_conversation_of_a_scenario")]).apps
    try:
        import_module("evals.runs.replays.migrations.0003_record_past_attempts").record_past_attempts(earlier, None)
    finally:
        call_command("migrate", "replays", verbosity=0)
    assert recorded() == [one | {"origin": ""} for one in before] and len(before) == 2  # 0.1.0 kept no address.
