from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django_q.models import Schedule

from evals.cases.models import Case
from evals.cases.models import Status as CaseStatus
from evals.privacy.models import Policy
from raiz.common.access import Actor
from raiz.conversations.models import Conversation, Status
from raiz.conversations.store import erase

ERASED_AT_ONCE = 200  # Short transactions let contacts' messages in between.


def expired(workspace_id: str, days: int) -> QuerySet[Conversation]:
    """An undated conversation counts from when it was imported."""
    closed = Conversation.objects.filter(workspace_id=workspace_id, status=Status.CLOSED)
    has_kept_case = Exists(Case.objects.filter(conversation=OuterRef("pk"), status=CaseStatus.KEPT))
    aged = closed.alias(ended_at=Coalesce("closed_at", "created_at"))
    return aged.filter(~has_kept_case, ended_at__lt=timezone.now() - timedelta(days=days))


def erase_expired() -> None:
    for policy in Policy.objects.select_related("workspace").exclude(retention_days=None):
        assert policy.retention_days
        old = expired(policy.workspace_id, policy.retention_days)
        while batch := list(old.values_list("id", flat=True)[:ERASED_AT_ONCE]):
            with transaction.atomic():
                erase(Actor.system(policy.workspace), old.filter(pk__in=batch))


def schedule_erasure() -> None:
    """The first pass is an hour away, so that a mistyped period can still be corrected."""
    hourly = {"schedule_type": Schedule.HOURLY, "next_run": timezone.now() + timedelta(hours=1)}
    Schedule.objects.update_or_create(func=f"{__name__}.{erase_expired.__name__}", defaults=hourly)
