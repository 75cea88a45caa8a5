import re

import pytest
from django.urls import reverse

from raiz.conversations.models import Conversation
from tests.factories import make_conversation


@pytest.fixture
def inbox(client, editor, agent):
    client.force_login(editor.user)
    return lambda **query: client.get(reverse("conversations:list", args=[agent.id]), query)


def listed(response):
    return re.findall(r'data-row="(\w+)"', response.text)


def test_who_waits_comes_first_however_old_and_nobody_is_listed_twice(inbox, editor, agent):
    waiting = [make_conversation(editor, agent, **{flag: True}).id for flag in ("escalated", "handedOff")]
    over = make_conversation(editor, agent, handedOff=True, status="closed").id
    rest = [make_conversation(editor, agent).id for _ in range(26)]
    first = inbox()
    second = inbox(cursor=first.context["page"].next_cursor)
    assert listed(first) + listed(second) == [*reversed(waiting), *reversed(rest), over]
    assert listed(inbox(tab="waiting")) == waiting[::-1]
    assert listed(inbox(tab="closed")) == [over]


def test_an_empty_inbox_leads_to_importing(inbox, agent):
    assert inbox().text.count(reverse("imports:new", args=[agent.id])) == 2


@pytest.mark.parametrize("query", [{"origin": "otro"}, {"cursor": "x"}, {"q": "\0"}, {"q": "x" * 201}])
def test_a_mangled_address_is_refused(inbox, query):
    assert inbox(**query).status_code == 400


def test_a_conversation_is_closed_and_deleted_from_its_chat(inbox, client, editor, agent):
    conversation = make_conversation(editor, agent)
    client.post(reverse("conversations:close", args=[conversation.id]), {"closeReason": "abandoned"})
    assert Conversation.objects.values_list("status", "close_reason").get() == ("closed", "abandoned")
    client.post(reverse("conversations:delete", args=[conversation.id]))
    assert listed(inbox()) == []
