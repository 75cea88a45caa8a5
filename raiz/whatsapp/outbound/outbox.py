"""How a delivery moves from one state to the next. Callers hold the conversation's lock."""

from datetime import timedelta

from django.utils import timezone

from raiz.conversations.models import Message, Role
from raiz.whatsapp import codes
from raiz.whatsapp.alerts import Reason, hand_over
from raiz.whatsapp.models import PROGRESS, Delivery, State, Thread
from raiz.whatsapp.outbound.bubbles import split

WAITS = (1, 4, 16, 64)  # Seconds before each retry. After the last, the team takes over.


def queue(thread: Thread, message: Message, state: State = State.QUEUED) -> None:
    parts = range(len(split(message.text)))
    Delivery.objects.bulk_create(Delivery(thread=thread, message=message, part=part, state=state) for part in parts)


def withhold_replies(thread: Thread, **only: object) -> None:
    """The agent's replies that have not begun to leave."""
    unsent = thread.deliveries.filter(part=0, state=State.QUEUED, message__role=Role.AGENT, **only).values("message_id")
    thread.deliveries.filter(message__in=unsent, state=State.QUEUED).update(state=State.WITHHELD, error_code="")


def release_last_reply(thread: Thread) -> None:
    """A withheld reply that nothing followed is still the answer that the contact waits for."""
    last = thread.conversation.messages.last()
    thread.deliveries.filter(message=last, state=State.WITHHELD).update(state=State.QUEUED, due_at=timezone.now())


def advance(delivery: Delivery, state: State, wamid: str) -> None:
    """Statuses come in any order, and never move a delivery back."""
    if delivery.state not in PROGRESS or PROGRESS.index(state) > PROGRESS.index(State(delivery.state)):
        delivery.state, delivery.wamid, delivery.error_code = state, wamid, ""
        delivery.save()


def refused(thread: Thread, delivery: Delivery, code: str) -> None:
    """WhatsApp said that it did not deliver this, so sending it again cannot repeat it."""
    if codes.remedy_for(code) != codes.Remedy.RETRY or delivery.retries >= len(WAITS):
        give_up(thread, delivery, State.FAILED, code)
        return
    delivery.state, delivery.error_code = State.QUEUED, code
    delivery.due_at = timezone.now() + timedelta(seconds=WAITS[delivery.retries])
    delivery.retries += 1
    delivery.save()
    later = thread.conversation.messages.filter(position__gt=delivery.message.position)
    if later.filter(role=Role.TEAM).exists():
        withhold_replies(thread, message=delivery.message)


def give_up(thread: Thread, delivery: Delivery, state: State, code: str) -> None:
    delivery.state, delivery.error_code = state, code
    delivery.save()
    rest = thread.deliveries.filter(message_id=delivery.message_id, part__gt=delivery.part, state=State.QUEUED)
    rest.update(state=State.FAILED, error_code=codes.EARLIER_PART)
    hand_over(thread.conversation, Reason.NOT_DELIVERED)
