import logging

from django.db import transaction
from django.db.models import Case, F, When
from django.utils import timezone
from django_q.tasks import async_task

from evals.runs.engine.leases import Lease, next_deadline
from evals.runs.engine.models import ACTIVE, Run

logger = logging.getLogger(__name__)

TASK = "evals.runs.engine.runner.work_on"


def enqueue(run_id: str) -> None:
    """Part of the caller's transaction. If the task is lost, its deadline passes and the sweep sends another."""
    Run.objects.filter(pk=run_id, lease=None).update(lease_ends_at=next_deadline())
    async_task(TASK, run_id)


@transaction.atomic
def hand_back(lease: Lease) -> None:
    if lease.run.update(lease=None):
        enqueue(lease.run_id)


def requeue_abandoned() -> None:
    overdue = Run.objects.filter(status__in=ACTIVE, lease_ends_at__lt=timezone.now()).order_by("created_at")
    for run_id, lease in overdue.values_list("id", "lease"):
        with transaction.atomic():
            # Taking the lease from a worker that went silent counts as a crash.
            crashes = F("crashes") + Case(When(lease=None, then=0), default=1)
            if overdue.filter(pk=run_id).update(lease=None, crashes=crashes):
                enqueue(run_id)
                if lease:
                    logger.warning("The run's worker went silent. The run is queued again.", extra={"run": run_id})
