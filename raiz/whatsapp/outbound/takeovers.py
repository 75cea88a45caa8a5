"""The team takes a conversation from the agent, and hands it back."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from raiz.conversations import waiting
from raiz.conversations.models import MessageStatus, Role
from raiz.whatsapp.alerts import mark_attended
from raiz.whatsapp.models import PENDING, WINDOW, Thread
from raiz.whatsapp.outbound import outbox
from raiz.whatsapp.threads import lock_thread


def give_to_team(thread: Thread, *, has_answered: bool) -> None:
    """Once a person steps in, the agent stays silent until the conversation is handed back."""
    conversation = thread.conversation
    conversation.reopen()
    conversation.handed_off = True
    conversation.save()
    thread.held_by = ""
    has_withheld = outbox.withhold_replies(thread)
    if has_answered:
        thread.asked_at = thread.answer_at = None
        mark_attended(conversation)
    elif has_withheld or thread.asked_at or conversation.turn_position is not None:
        waiting.start(conversation)
    thread.save()


def give_to_agent(thread: Thread) -> None:
    """A contact who is waiting gets the reply that did not reach them, or else a new one. They wait until it leaves."""
    conversation = thread.conversation
    conversation.handed_off = False
    conversation.save()
    thread.held_by = ""
    outbox.withhold_replies(thread, is_answer=False)
    if not conversation.escalated:
        mark_attended(conversation)

    last = conversation.messages.filter(status=MessageStatus.COMPLETED).last()
    last_answer = thread.deliveries.filter(message=last, is_answer=True)
    if thread.asked_at:
        thread.answer_at = thread.answer_at or timezone.now()
    elif last and last.role == Role.AGENT and last_answer.exists():
        if not (outbox.queue_again(thread, last) or last_answer.filter(state__in=PENDING).exists()):
            waiting.stop(conversation)  # It has reached them since.
    elif conversation.waiting_since and not last_answer.filter(state__in=PENDING).exists():
        thread.answer_at = timezone.now()
    thread.save()


def held_only_by(threads: QuerySet[Thread], *causes: str) -> QuerySet[Thread]:
    """Those that no person has touched, and that the agent can still answer."""
    return threads.filter(
        held_by__in=causes,
        conversation__waiting_since__isnull=False,
        contact_wrote_at__gt=timezone.now() - WINDOW,
        channel__is_connected=True,
        channel__agent_answers=True,
    )


def give_all_to_agent(held: QuerySet[Thread]) -> int:
    """The longest wait first, each in a transaction of its own. Returns how many."""
    count = 0
    for conversation_id in list(held.order_by("conversation__waiting_since").values_list("pk", flat=True)):
        with transaction.atomic():
            if (thread := lock_thread(conversation_id)) and held.filter(pk=conversation_id).exists():
                give_to_agent(thread)
                count += 1
    return count
