"""What the team does in a WhatsApp conversation."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.agents.models import Agent
from raiz.common.access import Actor, Scope, Stored, needs
from raiz.common.errors import DomainError, InvalidState
from raiz.common.lookups import found
from raiz.conversations import store
from raiz.conversations.models import Conversation, Message, Role
from raiz.conversations.operations.conversations import conversations_of, lock_conversation, require_open
from raiz.whatsapp import codes
from raiz.whatsapp.models import HeldBy, Thread
from raiz.whatsapp.outbound import outbox
from raiz.whatsapp.outbound.statuses import Mark, marks_of
from raiz.whatsapp.outbound.takeovers import give_all_to_agent, give_to_agent, give_to_team, held_only_by
from raiz.whatsapp.threads import newer_conversation, thread_of


class WindowClosed(DomainError):
    code = "WINDOW_CLOSED"


@dataclass(frozen=True)
class HandedBack:
    count: int


@dataclass(frozen=True)
class ChatState:
    """Where a conversation stands on WhatsApp."""

    conversation: Conversation
    is_history: bool
    agent_answers: bool
    window_ends_at: datetime | None
    continued_in: str | None
    obstacle: str | None  # Why the team cannot answer here.
    can_send: bool
    deliveries: list[Mark]

    @property
    def can_answer(self) -> bool:
        return self.obstacle is None

    @property
    def revision(self) -> str:
        """Changes whenever there is something new to show."""
        shown = (
            self.conversation.revision,
            self.conversation.updated_at,
            self.agent_answers,
            self.obstacle,
            self.deliveries,
        )
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


@needs(Scope.READ_CONVERSATIONS)
def get_standing(actor: Actor, conversation_id: str) -> ChatState:
    """The 24-hour window, and what became of each message that Raíz sent."""
    return standing_of(_require_thread(found(conversations_of(actor), conversation_id)))


@needs(Scope.WRITE_CONVERSATIONS)
def send_answer(actor: Actor, conversation_id: str, *, text: str, external_id: str | None = None) -> Stored[Message]:
    """Send a team message to the contact, and take the conversation over. A known `externalId` sends nothing."""
    with transaction.atomic():
        thread = _require_thread(lock_conversation(actor, conversation_id))
        if external_id and (known := thread.conversation.messages.filter(external_id=external_id).first()):
            if (known.role, known.text) != (Role.TEAM, text):
                raise store.ExternalIdConflict(_("Another message was already sent with this externalId."))
            return Stored(known, is_new=False)
        if refusal := _cannot_answer(thread):
            raise refusal
        message = Message(role=Role.TEAM, author=actor.name, sent_at=timezone.now(), text=text, external_id=external_id)
        store.append(thread.conversation, [message])
        give_to_team(thread, has_answered=True)
        outbox.queue(thread, message)
    return Stored(message, is_new=True)


@needs(Scope.WRITE_CONVERSATIONS)
def send_again(actor: Actor, conversation_id: str, message_id: str) -> ChatState:
    """Send the parts of a message that failed, were withheld or are unconfirmed. The last may then arrive twice."""
    with transaction.atomic():
        thread = _require_thread(lock_conversation(actor, conversation_id))
        message = found(thread.conversation.messages.all(), message_id)
        if refusal := _cannot_send(thread):
            raise refusal
        if not outbox.queue_again(thread, message):
            raise InvalidState(_("This message has no part left to send."))
    return standing_of(thread)


@needs(Scope.WRITE_CONVERSATIONS)
def take_over(actor: Actor, conversation_id: str) -> ChatState:
    """Silence the agent in this conversation, until it is handed back."""
    with transaction.atomic():
        thread = _require_thread(lock_conversation(actor, conversation_id))
        require_open(thread.conversation)
        give_to_team(thread, has_answered=False)
    return standing_of(thread)


@needs(Scope.WRITE_CONVERSATIONS)
def hand_back(actor: Actor, conversation_id: str) -> ChatState:
    """Clear the hand-over and the escalation. If the contact is waiting, the agent answers at once."""
    with transaction.atomic():
        thread = _require_thread(lock_conversation(actor, conversation_id))
        require_open(thread.conversation)
        if not thread.channel.agent_answers:
            raise InvalidState(_("The agent is switched off for this number. An admin can switch it on in Settings."))
        if thread.conversation.waiting_since and (refusal := _cannot_send(thread)):
            raise refusal
        thread.conversation.escalated = False
        give_to_agent(thread)
    return standing_of(thread)


@needs(Scope.READ_CONVERSATIONS)
def count_held_by_faults(actor: Actor, agent_id: str) -> int:
    return _held_by_faults(actor, agent_id).count()


@needs(Scope.WRITE_CONVERSATIONS)
def hand_back_after_faults(actor: Actor, agent_id: str) -> HandedBack:
    """Hand back the agent's conversations that only a fault handed over, if they are inside the 24-hour window."""
    return HandedBack(give_all_to_agent(_held_by_faults(actor, agent_id)))


def standing_of(thread: Thread) -> ChatState:
    refusal = _cannot_answer(thread)
    return ChatState(
        thread.conversation,
        thread.is_history,
        thread.channel.is_connected and thread.channel.agent_answers,
        thread.window_ends_at,
        refusal.details.get("conversationId") if refusal else None,
        refusal.message if refusal else None,
        _cannot_send(thread) is None,
        marks_of(thread.deliveries.all()),
    )


def _held_by_faults(actor: Actor, agent_id: str) -> QuerySet[Thread]:
    agent = found(Agent.objects.filter(workspace=actor.workspace), agent_id)
    threads = Thread.objects.filter(conversation__workspace=actor.workspace, conversation__agent=agent)
    return held_only_by(threads, *HeldBy)


def _require_thread(conversation: Conversation) -> Thread:
    if thread := thread_of(conversation):
        return thread
    raise InvalidState(_("This conversation did not come through a connected WhatsApp number."))


def _cannot_answer(thread: Thread) -> DomainError | None:
    if thread.is_history:
        return InvalidState(_("This conversation comes from the number's history, and cannot be answered."))
    if later := newer_conversation(thread):
        return InvalidState(_("This contact has a newer conversation. Answer there."), conversationId=later)
    return _cannot_send(thread)


def _cannot_send(thread: Thread) -> DomainError | None:
    if not thread.channel.is_connected:
        return InvalidState(codes.explain(codes.DISCONNECTED))
    if not thread.is_window_open:
        return WindowClosed(codes.advice_for(codes.WINDOW_CLOSED))
    return None
