from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from raiz.conversations.models import CloseReason, Conversation, Status
from raiz.conversations.turns import record_turn
from raiz.llm.errors import Failed, Failure
from raiz.runtime.turn import Turn

IDLE_AFTER = timedelta(hours=24)
STILL_ARRIVING = timedelta(minutes=1)  # A client may be sending old messages one by one.


def close_idle() -> None:
    now, last_activity = timezone.now(), Coalesce("last_message_at", "created_at")
    idle = Conversation.objects.alias(last_activity=last_activity).filter(
        status=Status.OPEN, turn_position=None, last_activity__lt=now - IDLE_AFTER, updated_at__lt=now - STILL_ARRIVING
    )
    if idle.exists():  # Reading first spares SQLite's write lock.
        reason = Case(When(handed_off=True, then=Value(CloseReason.HANDOFF)), default=Value(CloseReason.UNKNOWN))
        idle.update(status=Status.CLOSED, close_reason=reason, closed_at=last_activity + IDLE_AFTER)


def fail_interrupted_turns() -> None:
    """A turn whose process died hands its conversation to the team, so that nobody is left waiting."""
    overdue = Conversation.objects.filter(turn_deadline__lt=timezone.now())
    if overdue.exists():
        with transaction.atomic():
            for conversation in overdue.select_for_update(no_key=True):
                record_turn(conversation, Turn(failure=Failed(Failure.INTERRUPTED)))
