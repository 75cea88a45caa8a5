"""How a delivery moves from one state to the next. Callers hold the conversation's lock."""

from datetime import timedelta

from django.utils import timezone

from raiz.conversations.models import HEARD, Message, Role
from raiz.whatsapp import codes
from raiz.whatsapp.alerts import Reason, tell_team
from raiz.whatsapp.handovers import hand_over, note_answer
from raiz.whatsapp.models import PROGRESS, STOPPED, Delivery, HeldBy, State, Thread
from raiz.whatsapp.outbound.bubbles import split

WAITS = (1, 4, 16, 64)  # Seconds before each retry. After the last, the team takes over.


def queue(thread: Thread, message: Message, *, is_answer: bool = True, is_withheld: bool = False) -> None:
    state = State.WITHHELD if is_withheld else State.QUEUED
    Delivery.objects.bulk_create(
        Delivery(thread=thread, message=message, part=part, state=state, is_answer=is_answer)
        for part in range(len(split(message.text)))
    )
    if is_withheld:
        _mark_undelivered(message.id)


def queue_again(thread: Thread, message: Message) -> bool:
    """Return whether it had any part that failed, was withheld or is unconfirmed."""
    stopped = thread.deliveries.filter(message=message, state__in=STOPPED)
    count = stopped.update(state=State.QUEUED, due_at=timezone.now(), retries=0, error_code="")
    _mark_undelivered(message.id)
    return count > 0


def withhold_replies(thread: Thread, **only: object) -> bool:
    """The agent's replies that have not begun to leave. Return whether there were any."""
    first_parts = thread.deliveries.filter(part=0, state=State.QUEUED, message__role=Role.AGENT, **only)
    unsent = list(first_parts.values_list("message_id", flat=True))
    for message_id in unsent:
        thread.deliveries.filter(message=message_id, state=State.QUEUED).update(state=State.WITHHELD, error_code="")
        _mark_undelivered(message_id)
    return bool(unsent)


def advance(thread: Thread, delivery: Delivery, state: State, wamid: str) -> None:
    """Statuses come in any order, and never move a delivery back."""
    earlier = State(delivery.state)
    if earlier in PROGRESS and PROGRESS.index(state) <= PROGRESS.index(earlier):
        return
    delivery.state, delivery.wamid, delivery.error_code = state, wamid, ""
    delivery.save()
    if earlier in STOPPED:
        _mark_undelivered(delivery.message_id)
    missing = thread.deliveries.filter(message=delivery.message_id).exclude(state__in=PROGRESS)
    if thread.conversation.waiting_since and delivery.is_answer and earlier not in PROGRESS and not missing.exists():
        note_answer(thread, delivery.message)


def refused(thread: Thread, delivery: Delivery, code: str) -> None:
    """WhatsApp said that it did not deliver this, so sending it again cannot repeat it."""
    if codes.remedy_for(code) != codes.Remedy.RETRY or delivery.retries >= len(WAITS):
        give_up(thread, delivery, State.FAILED, code)
        return
    delivery.state, delivery.error_code = State.QUEUED, code
    delivery.due_at = timezone.now() + timedelta(seconds=WAITS[delivery.retries])
    delivery.retries += 1
    delivery.save()
    if _is_superseded(thread, delivery):
        withhold_replies(thread, message=delivery.message)


def give_up(thread: Thread, delivery: Delivery, state: State, code: str) -> None:
    delivery.state, delivery.error_code = state, code
    delivery.save()
    rest = thread.deliveries.filter(message_id=delivery.message_id, part__gt=delivery.part, state=State.QUEUED)
    rest.update(state=State.FAILED, error_code=codes.EARLIER_PART)
    _mark_undelivered(delivery.message_id)
    if delivery.is_answer and not _is_superseded(thread, delivery):
        # What is unconfirmed may have arrived, so it is not sent again along with others.
        hand_over(thread, Reason.NOT_DELIVERED, HeldBy.FAULT if state == State.FAILED else "")
    elif thread.conversation.waiting_since:
        tell_team(thread.conversation, Reason.NOT_DELIVERED)


def _is_superseded(thread: Thread, delivery: Delivery) -> bool:
    """A person has answered since the agent wrote this."""
    later = thread.conversation.messages.filter(HEARD, position__gt=delivery.message.position)
    return delivery.message.role == Role.AGENT and later.filter(role=Role.TEAM).exists()


def _mark_undelivered(message_id: str) -> None:
    """Keeps the message in step with its bubbles, so that agents and judges know whether the contact read it."""
    stopped = Delivery.objects.filter(message=message_id, state__in=STOPPED)
    Message.objects.filter(pk=message_id).update(undelivered=stopped.exists())
