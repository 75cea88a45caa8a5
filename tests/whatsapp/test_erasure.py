from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from evals.privacy.operations import update_policy
from evals.privacy.retention import erase_expired
from evals.runs.engine.models import Run
from raiz.agents.operations.agents import delete_agent
from raiz.common.errors import InvalidState
from raiz.conversations.models import Conversation
from raiz.conversations.operations.conversations import delete_conversation
from raiz.whatsapp.erasure import forget_old
from raiz.whatsapp.models import Event
from raiz.whatsapp.operations.channels import disconnect_channel
from tests.edge import call
from tests.factories import make_kept_case, make_replay
from tests.whatsapp.conftest import chat, settle, take_in
from tests.whatsapp.fake_graph import refusal
from tests.whatsapp.meta import HOUR, MARTA, message, text


def traces(*words):
    everything = repr([list(model._base_manager.values()) for model in apps.get_models()])
    return [word for word in words if word in everything]


def test_erasing_leaves_nothing_of_the_contact_and_a_repeated_webhook_brings_nothing_back(meta, model, graph, admin):
    first, graph.script = text("Tengo diabetes"), [refusal(131026)]
    meta.delivers(first)
    settle()
    meta.delivers("y también asma")  # Stored, and not yet acted on.
    conversation_id = Conversation.objects.get().id
    private = ("diabetes", "asma", MARTA, "Marta", first["id"], conversation_id)
    assert traces(*private) == list(private)

    delete_conversation(admin, conversation_id)
    meta.delivers(first)
    assert traces(*private) == []


def test_retention_takes_what_waits_about_an_old_conversation_and_spares_a_new_message(meta, admin):
    old = text("Tengo diabetes", ago=100 * HOUR)
    meta.delivers(old)
    take_in()
    Conversation.objects.update(status="closed", closed_at=timezone.now() - timedelta(days=3))
    edit = {"original_message_id": old["id"], "message": {"type": "text", "text": {"body": "Tengo asma"}}}
    meta.delivers(message("edit", edit), "Hola de nuevo")
    update_policy(admin, retention_days=1)
    erase_expired(admin.workspace.id)
    take_in()
    assert (traces("diabetes", "asma"), chat()) == ([], [("contact", "Hola de nuevo")])


def test_an_event_that_keeps_failing_goes_after_a_day_but_one_that_only_waited_stays(meta):
    meta.delivers("Falla", "Espera")
    Event.objects.update(created_at=timezone.now() - timedelta(hours=25))
    Event.objects.filter(text="Falla").update(failures=20)
    forget_old()
    assert Event.objects.get().text == "Espera"


def test_an_agent_is_deleted_only_once_disconnected_and_leaves_nothing(meta, admin, agent, channel):
    meta.delivers("Tengo diabetes")
    settle()
    meta.delivers("y también asma")
    with pytest.raises(InvalidState):
        delete_agent(admin, agent.id)
    disconnect_channel(admin, channel.id)
    call("conversations.close", admin, Conversation.objects.get().id)
    delete_agent(admin, agent.id)
    assert traces("diabetes", "asma", MARTA, "Marta") == []


def test_runs_and_conversations_go_in_batches_if_their_agent_may_be_deleted(admin, agent, channel, model, monkeypatch):
    def left():
        return Run.objects.count(), Conversation.objects.count()

    left_between_batches = []
    monkeypatch.setattr("raiz.agents.operations.agents.DELETED_AT_ONCE", {"runs": 2, "conversations": 2})
    monkeypatch.setattr("time.sleep", lambda seconds: left_between_batches.append(left()))
    for _ in range(5):
        make_kept_case(admin, agent)
    for _ in range(3):
        make_replay(admin, agent)
    with pytest.raises(InvalidState):
        delete_agent(admin, agent.id)
    disconnect_channel(admin, channel.id)
    delete_agent(admin, agent.id)
    assert (left_between_batches, left()) == ([(1, 5), (1, 3), (1, 1)], (0, 0))
