from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django_q.tasks import async_task

from evals.cases.models import Case, CaseStatus
from evals.privacy.models import Policy
from raiz.common.access import Actor
from raiz.conversations.models import LAST_ACTIVITY, Conversation, ConversationStatus
from raiz.conversations.store import erase

ERASE_EVERY = timedelta(hours=1)
ERASED_AT_ONCE = 200  # Short transactions let contacts' messages in between.


def expired(workspace_id: str, days: int) -> QuerySet[Conversation]:
    """An undated conversation counts from when it was imported."""
    closed = Conversation.objects.filter(workspace_id=workspace_id, status=ConversationStatus.CLOSED)
    has_kept_case = Exists(Case.objects.filter(conversation=OuterRef("pk"), status=CaseStatus.KEPT))
    aged = closed.alias(ended_at=Coalesce("closed_at", "created_at"))
    return aged.filter(~has_kept_case, ended_at__lt=timezone.now() - timedelta(days=days))


def overdue(workspace_id: str, days: int) -> QuerySet[Conversation]:
    """As old as the expired ones, but open: a contact who is waiting must not vanish from the team's queue."""
    waiting = Conversation.objects.filter(workspace_id=workspace_id, waiting_since__isnull=False)
    return waiting.alias(active_at=LAST_ACTIVITY).filter(active_at__lt=timezone.now() - timedelta(days=days))


def queue_erasures() -> None:
    now = timezone.now()
    due = Policy.objects.filter(next_erasure_at__lte=now).exclude(retention_days=None)
    for workspace_id in due.values_list("pk", flat=True):
        if due.filter(pk=workspace_id).update(next_erasure_at=now + ERASE_EVERY):
            async_task(f"{__name__}.{erase_expired.__name__}", workspace_id)


def erase_expired(workspace_id: str) -> None:
    if days := (policy := Policy.of(workspace_id)).retention_days:
        old = expired(workspace_id, days)
        while batch := list(old.values_list("id", flat=True)[:ERASED_AT_ONCE]):
            with transaction.atomic():
                erase(Actor.system(policy.workspace), old.filter(pk__in=batch))
