"""The agent's turns on WhatsApp. Each ends in a queued reply, or with the contact in the team's queue."""

import logging

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from raiz.common.errors import DomainError, NotFound
from raiz.conversations.models import HEARD, Conversation, Message, MessageStatus, Role
from raiz.conversations.operations.turns import BegunTurn, TurnFailed, begin_turn, fail_turn, finish_turn
from raiz.llm.errors import Failed, Failure, Outage
from raiz.runtime.turn import Turn
from raiz.whatsapp import graph
from raiz.whatsapp.alerts import Reason, report_turn_problem, tell_team
from raiz.whatsapp.handovers import hand_over
from raiz.whatsapp.models import HeldBy, Thread
from raiz.whatsapp.outbound import outbox
from raiz.whatsapp.threads import lock_thread, newer_conversation, thread_of

logger = logging.getLogger(__name__)


def threads_to_answer() -> list[str]:
    due = Thread.objects.filter(answer_at__lte=timezone.now(), conversation__turn_position=None, voice_notes=None)
    return list(due.order_by("answer_at").values_list("pk", flat=True))


def answer(conversation_id: str) -> None:
    """If the process dies during the turn, the turn's deadline passes and a sweep ends it as failed."""
    with transaction.atomic():
        thread = lock_thread(conversation_id)
        if thread is None or not _is_agents_turn(thread):
            return
        asked = thread.conversation.messages.filter(role=Role.CONTACT).exclude(external_id=None).last()
        begun = _begin(thread.conversation)
    if isinstance(begun, str):
        report_turn_problem(thread.channel, begun)
        return
    try:
        if asked:
            graph.show_typing(thread.channel, asked.external_id or "")
        turn = begun.take()
    except Exception:
        logger.exception("A turn on WhatsApp failed unexpectedly.")
        turn = Turn(failure=Failed(Failure.INTERNAL))
    try:
        finish_turn(begun, turn)
    except (NotFound, TurnFailed):
        return  # It was erased, or answered anew, meanwhile.
    report_turn_problem(thread.channel, _cause(turn.failure) if turn.failure else "")


def follow_turn(conversation: Conversation, message: Message, turn: Turn, was_taken_over: bool) -> None:
    """In the transaction that stores the reply, so that none is ever stored and then forgotten."""
    thread = thread_of(conversation)
    if thread is None or thread.is_history:
        return
    later = conversation.messages.filter(position__gt=message.position)
    has_team_answered = later.filter(HEARD, role=Role.TEAM).exists()
    if turn.failure:
        is_harmless = not (turn.handed_off or _may_have_acted(conversation, turn))
        if not is_harmless:
            thread.held_by = ""
        elif not was_taken_over:
            thread.held_by = HeldBy.FAULT
        if not has_team_answered:
            hand_over(thread, Reason.NOT_ANSWERED)
        if not was_taken_over:
            _queue_holding_message(thread, message)
        return
    outbox.queue(thread, message, is_answer=not turn.handed_off, is_withheld=was_taken_over)
    if not later.filter(role=Role.CONTACT).exists():
        thread.asked_at = thread.answer_at = None
    elif thread.answer_at and not conversation.is_open:  # The contact wrote during the closing reply.
        conversation.reopen()
        conversation.save()
    if turn.handed_off and not has_team_answered:
        thread.held_by = ""
        hand_over(thread, Reason.HANDED_OVER)
    elif turn.handed_off or turn.escalated:
        tell_team(conversation, Reason.HANDED_OVER if turn.handed_off else Reason.ESCALATED)
    thread.save()


def default_holding_message() -> str:
    return _(
        "We have your message, but cannot answer it automatically right now. Someone from our team will write to you "
        "here. If this is an emergency, call your local emergency number."
    )


def _is_agents_turn(thread: Thread) -> bool:
    """If an answer is due and the agent may not give it, this leaves it to the team."""
    conversation, channel = thread.conversation, thread.channel
    is_due = thread.answer_at and thread.answer_at <= timezone.now()
    if not is_due or conversation.turn_position is not None or thread.voice_notes.exists():
        return False
    thread.answer_at = None
    last_heard = conversation.messages.filter(HEARD).values_list("role", flat=True).last()
    if last_heard != Role.CONTACT and not conversation.waiting_since:  # An API client has recorded an answer.
        thread.asked_at = None
    elif not thread.is_window_open:
        hand_over(thread, Reason.TOO_LATE)
    elif conversation.handed_off or not channel.agent_answers:
        hand_over(thread, Reason.WROTE, HeldBy.SWITCH)
    elif not channel.is_connected or (not conversation.is_open and newer_conversation(thread)):
        hand_over(thread, Reason.NOT_ANSWERED, HeldBy.FAULT)
    else:
        conversation.reopen()  # It may have been closed between the contact's message and now.
        thread.asked_at = None
        thread.save()
        return True
    thread.save()
    return False


def _begin(conversation: Conversation) -> BegunTurn | str:
    """A turn that cannot even begin is stored as failed, and gives the code of its cause."""
    try:
        with transaction.atomic():
            return begin_turn(conversation, is_handed_back=conversation.waiting_since is not None)
    except DomainError as refusal:  # Such as having no model.
        failure, cause = Failure.MODEL_ERROR, refusal.code
    except Exception:
        logger.exception("A turn on WhatsApp could not begin.")
        failure, cause = Failure.INTERNAL, Failure.INTERNAL
    conversation.refresh_from_db()
    conversation.reopen()
    fail_turn(conversation, failure)
    return cause


def _cause(failure: Failed) -> str:
    """A turn that failed for an outage has that as its detail. Any other detail may quote a provider."""
    return failure.detail if failure.detail in set(Outage) else failure.code


def _may_have_acted(conversation: Conversation, turn: Turn) -> bool:
    """Whether a tool may have booked or changed something, with no record of it for the next turn to read."""
    assert turn.failure
    tools = conversation.agent.content.integration_skills
    only_read = {tool.name for tool in tools if tool.request is None or tool.request.method == "GET"}
    unanswered = {call["name"] for call in turn.tool_calls if "result" not in call}
    return turn.failure.code in (Failure.INTERRUPTED, Failure.INTERNAL) or bool(unanswered - only_read)


def _queue_holding_message(thread: Thread, failed: Message) -> None:
    """It becomes the text of the failed turn, which no agent or judge reads. A contact gets one per wait."""
    messages = thread.conversation.messages
    last_answer = messages.filter(HEARD).exclude(role=Role.CONTACT).last()
    since = messages.filter(position__gt=last_answer.position if last_answer else -1)
    if since.filter(status=MessageStatus.FAILED, undelivered=False, deliveries__isnull=False).exists():
        return
    with translation.override(thread.conversation.agent.content.language):
        failed.text = thread.channel.holding_message or default_holding_message()
    failed.save(update_fields=["text"])
    outbox.queue(thread, failed, is_answer=False)
