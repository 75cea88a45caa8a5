from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from raiz.common.errors import InvalidInput, InvalidState
from raiz.conversations.models import Conversation
from raiz.conversations.store import ExternalIdConflict
from raiz.conversations.sweeps import close_idle
from tests.edge import call
from tests.factories import bot, contact, make_agent, make_conversation

NOON = datetime(2025, 1, 2, 12, tzinfo=UTC)


def test_a_closing_and_its_messages_lend_each_other_a_time(editor, agent):
    dated = make_conversation(editor, agent, [contact("Hola", sentAt=NOON.isoformat())], status="closed")
    undated = make_conversation(editor, agent, status="closed", closedAt=NOON.isoformat())
    assert (dated.closed_at, dated.close_reason) == (NOON, "unknown")
    assert {message.sent_at for message in undated.messages.all()} == {NOON}


def test_a_conversation_grows_even_once_closed_and_keeps_its_closing(editor, agent):
    start = [contact("Hola"), bot("¿Sede?")]
    make_conversation(editor, agent, start, externalId="a", status="closed", closeReason="resolved")
    make_conversation(editor, agent, [*start, contact("Norte")], externalId="a", status="closed")
    grown = make_conversation(editor, agent, start[:1], externalId="a")
    assert ([said.text for said in grown.transcript()], grown.close_reason) == (["Hola", "¿Sede?", "Norte"], "resolved")
    with pytest.raises(ExternalIdConflict):
        make_conversation(editor, agent, [contact("Otra")], externalId="a")


def test_a_known_message_changes_nothing_and_a_new_one_needs_an_open_conversation(editor, agent):
    conversation = make_conversation(editor, agent, [contact("Hola", externalId="m1")])
    call("conversations.close", editor, conversation.id, closeReason="abandoned")
    known = call("conversations.addMessage", editor, conversation.id, **contact("Otro", externalId="m1"))
    assert (known.is_new, known.row.text) == (False, "Hola")
    with pytest.raises(InvalidState):
        call("conversations.addMessage", editor, conversation.id, **contact("Otro"))


@pytest.mark.parametrize(
    "message",
    [
        contact(""),
        contact("x", toolCalls=[{"name": "t"}]),
        contact("x", sentAt="0001-01-01T00:00:00+14:00"),
        bot("x", latencyMs=10**12),
        {"role": "user", "text": "x"},
    ],
    ids=str,
)
def test_a_bad_message_is_named_by_its_place(editor, agent, message):
    with pytest.raises(InvalidInput) as refusal:
        make_conversation(editor, agent, [contact("Hola"), message])
    assert refusal.value.details["messages"][0].startswith("[1].")


def test_a_message_cannot_cite_another_agents_version(editor, agent):
    with pytest.raises(InvalidInput):
        make_conversation(editor, agent, [bot("x", agentVersionId=make_agent(editor).live_id)])


def test_a_day_of_silence_closes_a_conversation(editor, agent):
    def silent_for(hours, role="contact", **fields):
        sent = timezone.now() - timedelta(hours=hours)
        return make_conversation(
            editor, agent, [{"role": role, "text": "Hola", "sentAt": sent.isoformat()}], **fields
        ).id

    ids = [silent_for(23), silent_for(25), silent_for(25, "team", handedOff=True)]
    Conversation.objects.update(updated_at=timezone.now() - timedelta(hours=1))
    close_idle()
    closed = [Conversation.objects.get(pk=one) for one in ids]
    assert [one.close_reason for one in closed] == [None, "unknown", "handoff"]
    assert closed[1].closed_at == closed[1].last_message_at + timedelta(hours=24)
