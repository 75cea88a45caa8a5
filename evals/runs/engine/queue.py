"""Which run a worker takes next. An active run is in one of three states:

- waiting, with no `lease_ends_at`. It has no task, so it costs nothing until there is room for it;
- sent, with no `lease`. If its task is lost, `lease_ends_at` passes and it waits again;
- held by a worker, who keeps renewing its lease.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, QuerySet, When
from django.utils import timezone
from django_q.tasks import async_task

from evals.runs.engine.kinds import kinds
from evals.runs.engine.models import ACTIVE, Run, RunStatus
from raiz.jobs import clusters
from raiz.jobs.leases import Lease
from raiz.jobs.models import Cluster

logger = logging.getLogger(__name__)

TASK = "evals.runs.engine.runner.work_on"


class Ticket(NamedTuple):
    run_id: str
    agent_id: str
    is_long: bool


def enqueue(run_id: str) -> None:
    """Part of the caller's transaction."""
    Run.objects.filter(pk=run_id, lease=None).update(lease_ends_at=None)
    dispatch()


def dispatch() -> None:
    """Send a task for each waiting run that there is room for. The agent with the fewest under way goes first."""
    active = Run.objects.filter(status__in=ACTIVE)
    if not (waiting := _tickets(active.filter(lease_ends_at=None).order_by("created_at"))):
        return
    under_way = _tickets(active.exclude(lease_ends_at=None))
    machines = list(Cluster.running().values_list("workers", flat=True)) or [settings.RAIZ_WORKERS]
    while fitting := [
        one for one in waiting if _has_room(one, under_way, machines) and _is_fair(one, under_way, machines)
    ]:
        loads = Counter(one.agent_id for one in under_way)
        chosen = min(fitting, key=lambda one: loads[one.agent_id])
        waiting.remove(chosen)
        under_way.append(chosen)
        _send(chosen.run_id)


@transaction.atomic
def claim(run_id: str) -> Lease[Run] | None:
    """Return a lease, or None when the run is not free to take."""
    cluster, active = clusters.own_name(), Run.objects.filter(status__in=ACTIVE)
    Cluster.objects.select_for_update().filter(name=cluster).first()  # Its workers take turns at counting their runs.
    free, held_here = active.filter(pk=run_id, lease=None), _tickets(held_runs().filter(cluster=cluster))
    if any(_has_room(ticket, held_here, [settings.RAIZ_WORKERS]) for ticket in _tickets(free)):
        return Lease.take(active, run_id, _lease_length(), status=RunStatus.RUNNING, cluster=cluster)
    free.update(lease_ends_at=None)  # The room was on another machine. The next sweep sends it again.
    return None


@transaction.atomic
def hand_back(lease: Lease[Run]) -> None:
    if lease.row.update(lease=None):
        enqueue(lease.row_id)


def held_runs() -> QuerySet[Run]:
    return Run.objects.filter(lease__isnull=False, lease_ends_at__gt=timezone.now())


def requeue_abandoned() -> None:
    overdue = Run.objects.filter(status__in=ACTIVE, lease_ends_at__lt=timezone.now())
    for run_id, lease in overdue.values_list("id", "lease"):
        # Taking the lease from a worker that went silent counts as a crash.
        crashes = F("crashes") + Case(When(lease=None, then=0), default=1)
        if overdue.filter(pk=run_id).update(lease=None, lease_ends_at=None, crashes=crashes) and lease:
            logger.warning("The run's worker went silent. The run is queued again.", extra={"run": run_id})
    dispatch()


@transaction.atomic
def _send(run_id: str) -> None:
    """A run that another transaction has locked is left to the next sweep, as waiting for it could deadlock."""
    waiting = Run.objects.filter(pk=run_id, status__in=ACTIVE, lease_ends_at=None)
    if waiting.select_for_update(no_key=True, skip_locked=True).values_list("id"):
        waiting.update(lease_ends_at=timezone.now() + _lease_length())
        async_task(TASK, run_id)


def _has_room(ticket: Ticket, under_way: Sequence[Ticket], machines: Sequence[int]) -> bool:
    long_ones = sum(one.is_long for one in (*under_way, ticket))
    return long_ones <= _room(machines, is_long=True) and len(under_way) < _room(machines, is_long=False)


def _is_fair(ticket: Ticket, under_way: Sequence[Ticket], machines: Sequence[int]) -> bool:
    """One agent never takes the last place, so that another agent's run can start at once."""
    own = sum((one.agent_id, one.is_long) == (ticket.agent_id, ticket.is_long) for one in under_way)
    return own < max(1, _room(machines, is_long=ticket.is_long) - 1)


def _room(machines: Sequence[int], *, is_long: bool) -> int:
    """Long runs leave half of each machine's workers for replays, and all runs leave a quarter for imports."""
    return sum(workers // 2 if is_long else workers * 3 // 4 for workers in machines)


def _tickets(runs: QuerySet[Run]) -> list[Ticket]:
    rows = runs.values_list("id", "agent_id", "kind")
    return [Ticket(run_id, agent_id, kinds()[kind].is_long) for run_id, agent_id, kind in rows]


def _lease_length() -> timedelta:
    return timedelta(seconds=settings.RAIZ_LEASE_SECONDS)
