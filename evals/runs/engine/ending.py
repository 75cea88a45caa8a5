import logging
from collections.abc import Callable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evals.runs.engine.models import ACTIVE, Run, RunStatus
from evals.runs.engine.queue import dispatch

logger = logging.getLogger(__name__)

# What other apps do when a run of any kind ends. They are called in order, inside the transaction that ends it.
AFTER_ENDING: list[Callable[[Run], None]] = []


@transaction.atomic
def end(runs: QuerySet[Run], status: RunStatus, error_code: str | None = None, error_detail: str = "") -> bool:
    """End the one run in `runs`, unless it has ended: freeze its summary, and tell its creator."""
    run = runs.filter(status__in=ACTIVE).select_for_update(no_key=True).first()
    if run is None:
        return False
    run.status, run.error_code, run.error_detail = status, error_code, error_detail
    run.completed_at, run.final_summary = timezone.now(), run.summary
    run.lease = run.lease_ends_at = None
    run.is_waiting = False
    run.save()
    run = run.of_kind.model.objects.get(pk=run.id)
    run.of_kind.ended(run)
    if run.created_by and run.of_kind.notice:
        about = {"runId": run.id, "runKind": run.kind, "agentId": run.agent_id, "name": run.name, "status": status}
        outcome = run.of_kind.outcome(run) | {"errorCode": error_code, "agentName": run.agent.name}
        run.created_by.notifications.create(kind="run_ended", facts=about | outcome)
    for follow_up in AFTER_ENDING:
        follow_up(run)
    dispatch()
    facts = {"run": run.id, "status": status, "code": error_code, "done": run.summary["done"], "total": run.total}
    transaction.on_commit(lambda: logger.info("The run ended.", extra=facts))
    return True
