"""The bundled clinic says what docs/example.md says of it, and agrees with itself."""

import re
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from evals.example.loader import load
from raiz.common.json import dumps
from raiz.conversations.models import CloseReason, Message
from raiz.runtime import knowledge
from raiz.runtime.tools import GO_TO, SEARCH, complaint_about, offered_tools


@pytest.fixture
def clinic(editor):
    return load(editor)


def test_the_clinic_has_a_month_of_traffic_and_cases_to_work_on(clinic):
    conversations = clinic.conversations.order_by("id")
    times = [conversation.messages.first().sent_at for conversation in conversations]
    assert len(conversations) == 60
    assert times == sorted(times) and times[0] > timezone.now() - timedelta(days=30)
    assert not Message.objects.filter(sent_at__gt=timezone.now())
    assert {conversation.close_reason for conversation in conversations} == {*CloseReason.values, None}
    assert Counter(clinic.cases.exclude(status="dismissed").values_list("status", "source")) == {
        ("kept", "authored"): 4,
        ("kept", "correction"): 1,
        ("open", "authored"): 3,
        ("open", "correction"): 3,
    }
    assert clinic.settings["evalGate"]
    assert clinic.layout.keys() == {node.id for node in clinic.content.flow.nodes}
    assert "<day" not in dumps([*Message.objects.values("text", "tool_calls"), *clinic.cases.values("tool_results")])


def test_every_recorded_call_is_one_that_the_agent_could_have_made(clinic):
    content = clinic.content
    for message in Message.objects.filter(role="agent"):
        assert message.agent_version_id == clinic.live_id and content.flow.step(message.node_id)
        exits = {edge.to: edge.condition for edge in content.flow.edges if edge.source == message.node_id}
        tools = {tool.name: tool for tool in offered_tools(content, exits)}
        for call in message.tool_calls:
            assert complaint_about(call["arguments"], tools[call["name"]]) is None
        assert (message.end_node_id != message.node_id) == any(call["name"] == GO_TO for call in message.tool_calls)


def test_every_recorded_passage_is_one_that_the_search_finds(clinic):
    calls = [call for message in Message.objects.all() for call in message.tool_calls if call["name"] == SEARCH]
    assert calls
    for call in calls:
        found = knowledge.search(clinic.content.knowledge, "es", call["arguments"]["query"])
        texts = " ".join(passage["text"] for passage in found).replace("\n", " ")
        assert bool(found) == bool(call["result"]["passages"])
        assert all(passage["text"] in texts for passage in call["result"]["passages"])


def test_no_expectation_holds_personal_data(clinic):
    for case in clinic.cases.exclude(expectation=None):
        assert not set(case.conversation.contact["name"].split()) & set(re.findall(r"\w+", case.expectation))
        assert not re.search(r"\d{6}", case.expectation)
