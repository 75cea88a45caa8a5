"""Live replies, drawn at random among those that have text and answer the contact."""

import random
from collections.abc import Callable, Iterator
from typing import Any, TypedDict

from django.db.models import Exists, OuterRef, TextField
from django.db.models.functions import Cast

from evals.cases.models import Case, Source
from raiz.agents.models import Agent
from raiz.common.json import Json, as_text, dumps
from raiz.common.text import plain
from raiz.conversations.models import Conversation, Message, MessageStatus, Origin, Role
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import reply_with

CONVERSATIONS_AT_ONCE, REPLIES_AT_ONCE = 2000, 50

# Each gives the scores of an agent's conversations, by id. Runs know of cases, so the app that scores adds itself here.
SCORE_SOURCES: list[Callable[[Agent], dict[str, float]]] = []


class SampleFilters(TypedDict, total=False):
    tool: str
    min_score: float
    max_score: float
    metadata: Json


def shuffled_cases(
    agent: Agent,
    tool: str = "",
    min_score: float | None = None,
    max_score: float | None = None,
    metadata: Json | None = None,
) -> Iterator[Case]:
    """Conversations are drawn first, many at a time, and then replies among all of theirs: no million is shuffled."""
    ids = _conversation_ids(agent, tool, metadata or {})
    if min_score is not None or max_score is not None:
        scores = {key: score for source in SCORE_SOURCES for key, score in source(agent).items()}
        lowest, highest = min_score or 0, 100 if max_score is None else max_score
        ids = [key for key in ids if key in scores and lowest <= scores[key] <= highest]
    random.shuffle(ids)
    for start in range(0, len(ids), CONVERSATIONS_AT_ONCE):
        drawn = _first_bubbles(ids[start : start + CONVERSATIONS_AT_ONCE])
        for first in range(0, len(drawn), REPLIES_AT_ONCE):
            yield from _cases_of(drawn[first : first + REPLIES_AT_ONCE], tool)


def _conversation_ids(agent: Agent, tool: str, metadata: Json) -> list[str]:
    answered = agent.conversations.filter(origin=Origin.LIVE, has_reply=True)
    if tool:  # Only a first sieve, so that no conversation without the name is read.
        messages = Message.objects.filter(conversation=OuterRef("pk")).alias(calls=Cast("tool_calls", TextField()))
        answered = answered.filter(Exists(messages.filter(calls__contains=dumps(tool))))
    if not metadata:
        return list(answered.values_list("id", flat=True))
    wanted = _as_typed(metadata)
    return [key for key, own in answered.values_list("id", "metadata").iterator() if wanted <= _as_typed(own)]


def _as_typed(metadata: dict[str, Any]) -> set[tuple[str, str]]:
    """A form sends only text, so 3 is "3" and "Bogotá" is "bogota"."""
    return {(plain(name).strip(), plain(as_text(value)).strip()) for name, value in metadata.items()}


def _first_bubbles(conversation_ids: list[str]) -> list[tuple[str, str]]:
    previous = Message.objects.filter(conversation=OuterRef("conversation"), position=OuterRef("position") - 1)
    unmarked = Message.objects.filter(
        Exists(previous.filter(role=Role.CONTACT)),
        ~Exists(Case.objects.filter(reply_message_id=OuterRef("pk"))),
        conversation_id__in=conversation_ids,
        role=Role.AGENT,
        status=MessageStatus.COMPLETED,
    )
    return list(unmarked.order_by("?").values_list("id", "conversation_id"))


def _cases_of(drawn: list[tuple[str, str]], tool: str) -> Iterator[Case]:
    conversations = Conversation.objects.in_bulk([conversation_id for _, conversation_id in drawn])
    said = transcripts(conversations)
    for message_id, conversation_id in drawn:
        reply = reply_with(said[conversation_id], message_id)
        if reply and reply.text and (not tool or any(call["name"] == tool for call in reply.tool_calls)):
            yield Case.of(conversations[conversation_id], reply, Source.SAMPLE)
