import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from raiz.conversations.models import Conversation
from tests.factories import contact, make_conversation


@pytest.fixture
def inbox(client, editor, agent):
    client.force_login(editor.user)
    return lambda **query: client.get(reverse("conversations:list", args=[agent.id]), query)


def listed(response):
    return re.findall(r'data-row="(\w+)"', response.text)


def hours_ago(hours):
    return [contact("Hola", sentAt=(timezone.now() - timedelta(hours=hours)).isoformat())]


def test_the_longest_wait_comes_first_then_the_rest_by_last_message_and_nobody_twice(inbox, editor, agent):
    escalated = make_conversation(editor, agent, escalated=True).id
    waiting = [make_conversation(editor, agent, hours_ago(hours), handedOff=True).id for hours in (2, 90, 5)]
    over = make_conversation(editor, agent, hours_ago(99), handedOff=True, status="closed").id
    rest = [make_conversation(editor, agent, hours_ago(hours)).id for hours in range(26)]
    queue = [waiting[1], waiting[2], waiting[0], escalated]
    first = inbox()
    second = inbox(cursor=first.context["page"].next_cursor)
    assert listed(first) + listed(second) == [*queue, *rest, over]
    assert listed(inbox(tab="waiting")) == queue
    assert listed(inbox(tab="closed")) == [over]
    assert [row for row in listed(inbox(q="hola")) if row in rest][:20] == rest[:20]


def test_a_long_queue_is_paged_in_order(inbox, editor, agent):
    waiting = [make_conversation(editor, agent, hours_ago(hours), handedOff=True).id for hours in range(27)]
    first = inbox(tab="waiting")
    assert listed(first) + listed(inbox(tab="waiting", cursor=first.context["page"].next_cursor)) == waiting[::-1]


def test_every_page_knows_the_size_of_the_queue_and_home_leads_to_it(inbox, client, editor, agent):
    for _ in range(2):
        make_conversation(editor, agent, handedOff=True)
    home = client.get("/").text
    assert re.search(r'id="queue-size".*>2<', home) and "2 para el equipo" in home
    assert client.get(reverse("conversations:queue_size")).text == "2"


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
