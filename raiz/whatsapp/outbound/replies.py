"""The agent's turns on WhatsApp. Each ends in a queued reply, or with the team told."""

import logging

from django.db import transaction
from django.utils import timezone

from raiz.common.errors import DomainError, NotFound
from raiz.conversations.models import Conversation, Message, Role
from raiz.conversations.turns import BegunTurn, TurnFailed, begin_turn, finish_turn
from raiz.llm.errors import Failed, Failure
from raiz.runtime.turn import Turn
from raiz.whatsapp import graph
from raiz.whatsapp.alerts import Reason, hand_over, tell_team
from raiz.whatsapp.models import State, Thread
from raiz.whatsapp.outbound import outbox
from raiz.whatsapp.threads import lock_thread, thread_of

logger = logging.getLogger(__name__)


def threads_to_answer() -> list[str]:
    due = Thread.objects.filter(answer_at__lte=timezone.now(), conversation__turn_position=None)
    return list(due.order_by("answer_at").values_list("pk", flat=True))


def answer(conversation_id: str) -> None:
    """If the process dies during the turn, the turn's deadline passes and a sweep ends it as failed."""
    with transaction.atomic():
        thread = lock_thread(conversation_id)
        begun = _begin(thread) if thread else None
    if thread is None or begun is None:
        return
    try:
        if asked := thread.conversation.messages.filter(role=Role.CONTACT).exclude(external_id=None).last():
            graph.show_typing(thread.channel, asked.external_id or "")
        turn = begun.take()
    except Exception:
        logger.exception("A turn on WhatsApp failed unexpectedly.")
        turn = Turn(failure=Failed(Failure.INTERNAL))
    try:
        finish_turn(begun, turn)
    except (NotFound, TurnFailed):
        return  # It was erased, or given up on, meanwhile.


def follow_turn(conversation: Conversation, message: Message, turn: Turn, was_taken_over: bool) -> None:
    """In the transaction that stores the reply, so that none is ever stored and then forgotten."""
    thread = thread_of(conversation)
    if thread is None or thread.is_history:
        return
    if turn.failure:
        if not conversation.messages.filter(role=Role.TEAM, position__gt=message.position).exists():
            thread.waiting_since = thread.waiting_since or timezone.now()
            thread.save()
            hand_over(conversation, Reason.NOT_ANSWERED)
        return
    outbox.queue(thread, message, State.WITHHELD if was_taken_over else State.QUEUED)
    if turn.handed_off or turn.escalated:
        tell_team(conversation, Reason.HANDED_OVER if turn.handed_off else Reason.ESCALATED)
    if not conversation.messages.filter(role=Role.CONTACT, position__gt=message.position).exists():
        Thread.objects.filter(pk=thread.pk).update(waiting_since=None, answer_at=None)
    elif thread.answer_at and not conversation.is_open:  # The contact wrote during the closing reply.
        conversation.reopen()
        conversation.save()


def _begin(thread: Thread) -> BegunTurn | None:
    conversation = thread.conversation
    if not thread.answer_at or thread.answer_at > timezone.now() or conversation.turn_position is not None:
        return None
    thread.answer_at = None
    begun, obstacle = None, _obstacle(thread)
    if obstacle is None:
        try:
            with transaction.atomic():
                begun = begin_turn(conversation)
        except Exception as error:
            if not isinstance(error, DomainError):  # Such as having no model, which Settings shows.
                logger.exception("A turn on WhatsApp could not begin.")
            conversation.refresh_from_db()
    if begun:
        thread.waiting_since = None
    else:
        hand_over(conversation, obstacle or Reason.NOT_ANSWERED)
    thread.save()
    return begun


def _obstacle(thread: Thread) -> Reason | None:
    if not thread.is_window_open:
        return Reason.TOO_LATE
    if thread.conversation.handed_off or not thread.channel.agent_answers:
        return Reason.WROTE
    return None if thread.channel.is_connected else Reason.NOT_ANSWERED
