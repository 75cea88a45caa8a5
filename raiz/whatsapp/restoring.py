from django.db import transaction
from django.utils import timezone

from raiz.whatsapp.alerts import Reason, hand_over
from raiz.whatsapp.models import Delivery, State, Thread


@transaction.atomic
def leave_pending_to_team() -> None:
    """What a backup caught on its way may have left since, so a person decides whether to send it."""
    Delivery.objects.filter(state=State.QUEUED).update(state=State.SENDING, due_at=timezone.now())  # So, unconfirmed.
    awaited = Thread.objects.exclude(answer_at=None)
    for thread in awaited.select_related("conversation"):
        hand_over(thread.conversation, Reason.NOT_ANSWERED)
    awaited.update(answer_at=None)
