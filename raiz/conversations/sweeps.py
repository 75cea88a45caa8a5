from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Value, When
from django.utils import timezone

from raiz.conversations.limits import SILENCE
from raiz.conversations.models import LAST_ACTIVITY, CloseReason, Conversation, ConversationStatus
from raiz.conversations.operations.turns import fail_turn
from raiz.llm.errors import Failure

STILL_ARRIVING = timedelta(minutes=1)  # A client may be sending old messages one by one.


def close_idle() -> None:
    """A conversation whose contact is waiting stays open, in the team's queue."""
    now = timezone.now()
    idle = Conversation.objects.alias(last_activity=LAST_ACTIVITY).filter(
        status=ConversationStatus.OPEN,
        waiting_since=None,
        turn_position=None,
        last_activity__lt=now - SILENCE,
        updated_at__lt=now - STILL_ARRIVING,
    )
    if idle.exists():  # Reading first spares SQLite's write lock.
        reason = Case(When(handed_off=True, then=Value(CloseReason.HANDOFF)), default=Value(CloseReason.UNKNOWN))
        idle.update(status=ConversationStatus.CLOSED, close_reason=reason, closed_at=LAST_ACTIVITY + SILENCE)


def fail_interrupted_turns() -> None:
    """A turn whose process died hands its conversation to the team, so that nobody is left waiting."""
    overdue = Conversation.objects.filter(turn_deadline__lt=timezone.now())
    if overdue.exists():
        with transaction.atomic():
            for conversation in overdue.select_for_update(no_key=True):
                fail_turn(conversation, Failure.INTERRUPTED)
