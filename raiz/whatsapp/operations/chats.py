"""What the team does in a WhatsApp conversation."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.common.access import Actor, Scope, Stored, needs
from raiz.common.errors import DomainError, InvalidState
from raiz.common.lookups import found
from raiz.conversations import store
from raiz.conversations.models import Conversation, Message, Role
from raiz.conversations.operations import conversations_of, lock_conversation, require_open
from raiz.web.serializers import validated
from raiz.whatsapp import codes
from raiz.whatsapp.alerts import mark_attended
from raiz.whatsapp.inbound.messages import give_to_team
from raiz.whatsapp.models import STOPPED, State, Thread
from raiz.whatsapp.outbound import outbox
from raiz.whatsapp.outbound.statuses import Mark, marks_of
from raiz.whatsapp.serializers import AnswerInput
from raiz.whatsapp.threads import thread_of, threads_of


class WindowClosed(DomainError):
    code = "WINDOW_CLOSED"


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
def send_answer(actor: Actor, conversation_id: str, data: object) -> Stored[Message]:
    """Send a team message to the contact, and take the conversation over. A known `externalId` sends nothing."""
    fields = validated(AnswerInput, data)
    with transaction.atomic():
        thread = _require_thread(lock_conversation(actor, conversation_id))
        known_id = fields.get("external_id")
        if known_id and (known := thread.conversation.messages.filter(external_id=known_id).first()):
            if (known.role, known.text) != (Role.TEAM, fields["text"]):
                raise store.ExternalIdConflict(_("Another message was already sent with this externalId."))
            return Stored(known, is_new=False)
        if refusal := _cannot_answer(thread):
            raise refusal
        message = Message(role=Role.TEAM, sent_at=timezone.now(), **fields)
        store.append(thread.conversation, [message])
        give_to_team(thread, has_answered=True)
        thread.save()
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
        stopped = thread.deliveries.filter(message=message, state__in=STOPPED)
        if not stopped.update(state=State.QUEUED, due_at=timezone.now(), retries=0, error_code=""):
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
        thread.conversation.handed_off = thread.conversation.escalated = False
        thread.conversation.save()
        mark_attended(thread.conversation)
        outbox.release_last_reply(thread)
        if thread.waiting_since:
            thread.answer_at = thread.answer_at or timezone.now()
            thread.save()
    return standing_of(thread)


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


def _require_thread(conversation: Conversation) -> Thread:
    if thread := thread_of(conversation):
        return thread
    raise InvalidState(_("This conversation did not come through a connected WhatsApp number."))


def _cannot_answer(thread: Thread) -> DomainError | None:
    if thread.is_history:
        return InvalidState(_("This conversation comes from the number's history, and cannot be answered."))
    if later := threads_of(thread).filter(pk__gt=thread.pk).values_list("pk", flat=True).first():
        return InvalidState(_("This contact has a newer conversation. Answer there."), conversationId=later)
    return _cannot_send(thread)


def _cannot_send(thread: Thread) -> DomainError | None:
    if not thread.channel.is_connected:
        return InvalidState(codes.explain(codes.DISCONNECTED))
    if not thread.is_window_open:
        return WindowClosed(codes.advice_for(codes.WINDOW_CLOSED))
    return None
