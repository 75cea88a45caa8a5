"""Waits in conversations that an API client records, and the email about a long one."""

from datetime import timedelta

import pytest

from raiz.conversations.models import Conversation
from raiz.conversations.operations.turns import TurnFailed, reply
from raiz.conversations.sweeps import close_idle
from raiz.conversations.waiting import queue_reminders
from tests.edge import call
from tests.factories import bot, contact, make_conversation
from tests.scripted_model import Raw
from tests.whatsapp.conftest import age

TEAM = {"role": "team", "text": "Soy Ana."}
ASKED, LINE, FAILED = contact("Me duele el pecho"), bot("Te paso."), bot("", status="failed")


@pytest.mark.parametrize(
    ("messages", "fields", "waits"),
    [
        ([ASKED], {}, False),
        ([ASKED, LINE], {"escalated": True}, False),
        ([ASKED, LINE], {"handedOff": True}, True),
        ([ASKED, LINE], {"handedOff": True, "status": "closed"}, False),
        ([ASKED, LINE, TEAM], {"handedOff": True}, False),
        ([ASKED, LINE, TEAM, ASKED], {"handedOff": True}, True),
        ([ASKED, FAILED], {}, True),
        ([ASKED, FAILED, LINE], {}, False),
    ],
)
def test_only_a_conversation_whose_contact_waits_outlasts_a_silent_day(editor, agent, messages, fields, waits):
    make_conversation(editor, agent, messages, **fields)
    age(timedelta(hours=25))
    close_idle()
    conversation = Conversation.objects.get()
    assert (conversation.is_open, bool(conversation.waiting_since)) == (waits, waits)


def test_a_failed_turn_starts_a_wait_that_more_messages_do_not_shorten_and_a_person_ends(editor, agent, model):
    conversation, model.agent = make_conversation(editor, agent, [ASKED]), Raw(401)
    with pytest.raises(TurnFailed):
        reply(editor, conversation.id)
    call("conversations.addMessage", editor, conversation.id, **contact("¿Hola?"))
    assert Conversation.objects.get().waiting_since == conversation.messages.first().sent_at
    call("conversations.addMessage", editor, conversation.id, **TEAM)
    assert Conversation.objects.get().waiting_since is None


@pytest.fixture
def remind(work, settings, mailoutbox):
    settings.EMAIL_URL, settings.RAIZ_PUBLIC_URL = "smtp://mail.example", "https://raiz.example"

    def after(minutes):
        age(timedelta(minutes=minutes))
        queue_reminders()
        work()
        return sorted(address for mail in mailoutbox for address in mail.to)

    return after


def test_a_long_wait_is_mailed_once_to_those_who_can_answer_with_nothing_of_the_contact(
    remind, admin, editor, viewer, agent, mailoutbox
):
    for _ in range(2):
        make_conversation(editor, agent, [ASKED], handedOff=True, contact={"name": "Marta"})
    assert remind(14) == []
    assert remind(7) == remind(60) == sorted([admin.user.email, editor.user.email])
    assert mailoutbox[0].subject == "2 contactos esperan a una persona"
    assert f"https://raiz.example/agents/{agent.id}/conversations?tab=waiting" in mailoutbox[0].body
    assert "Marta" not in mailoutbox[0].body and "pecho" not in mailoutbox[0].body


def test_an_email_that_the_mail_server_refused_is_tried_again(remind, editor, agent, monkeypatch):
    make_conversation(editor, agent, [ASKED], handedOff=True)
    with monkeypatch.context() as patch:
        patch.setattr("raiz.conversations.waiting.send_mail", lambda *mail: 1 / 0)
        assert remind(21) == []
    assert editor.user.email in remind(21)
