"""Live replies, drawn at random among those that have text and answer the contact."""

import random
from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from evals.cases.models import Case, Source
from raiz.agents.models import Agent
from raiz.conversations.models import Conversation, Message, MessageStatus, Origin, Role
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import reply_with

CONVERSATIONS_AT_ONCE, REPLIES_AT_ONCE = 2000, 50


def shuffled_cases(agent: Agent) -> Iterator[Case]:
    """Conversations are drawn first, many at a time, and then replies among all of theirs: no million is shuffled."""
    answered = agent.conversations.filter(origin=Origin.LIVE, has_reply=True)
    ids = list(answered.values_list("id", flat=True))
    random.shuffle(ids)
    for start in range(0, len(ids), CONVERSATIONS_AT_ONCE):
        drawn = _first_bubbles(ids[start : start + CONVERSATIONS_AT_ONCE])
        for first in range(0, len(drawn), REPLIES_AT_ONCE):
            yield from _cases_of(drawn[first : first + REPLIES_AT_ONCE])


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


def _cases_of(drawn: list[tuple[str, str]]) -> Iterator[Case]:
    conversations = Conversation.objects.in_bulk([conversation_id for _, conversation_id in drawn])
    said = transcripts(conversations)
    for message_id, conversation_id in drawn:
        reply = reply_with(said[conversation_id], message_id)
        if reply and reply.text:
            yield Case.of(conversations[conversation_id], reply, Source.SAMPLE)
