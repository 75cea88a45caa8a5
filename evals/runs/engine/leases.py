"""Who may write to a run. A task can arrive twice and a worker can die, so only the lease is trusted."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evals.runs.engine.kinds import kinds
from evals.runs.engine.models import ACTIVE, Run, Status
from raiz.server import clusters
from raiz.server.models import Cluster

TRY_AGAIN_IN = timedelta(seconds=0.5)


class LeaseLost(Exception):
    """The run was cancelled or deleted, or another worker has it."""


@dataclass(frozen=True)
class Lease:
    run_id: str
    token: UUID

    @property
    def run(self) -> QuerySet[Run]:
        """The run, for as long as this lease holds."""
        return Run.objects.filter(pk=self.run_id, lease=self.token)

    def renew(self, **changes: object) -> None:
        """Called first in a transaction, this also locks the run until the rest is written."""
        if not self.run.update(lease_ends_at=next_deadline(), **changes):
            raise LeaseLost


def next_deadline() -> datetime:
    return timezone.now() + timedelta(seconds=settings.RAIZ_LEASE_SECONDS)


def held_runs() -> QuerySet[Run]:
    return Run.objects.filter(lease__isnull=False, lease_ends_at__gt=timezone.now())


@transaction.atomic
def claim(run_id: str) -> Lease | None:
    """Return a lease, or None when the run is not free to take."""
    token, cluster = uuid4(), clusters.own_name()
    Cluster.objects.select_for_update().filter(name=cluster).first()  # Its workers take turns at counting their runs.
    free = Run.objects.filter(pk=run_id, status__in=ACTIVE, lease=None)
    kind = free.values_list("kind", flat=True).first()
    if kind and not _has_room(cluster, kind):
        free.update(lease_ends_at=timezone.now() + TRY_AGAIN_IN)
        return None
    taken = free.update(status=Status.RUNNING, lease=token, lease_ends_at=next_deadline(), cluster=cluster)
    return Lease(run_id, token) if taken else None


def _has_room(cluster: str, kind: str) -> bool:
    """Long runs leave half of the workers for replays, and all runs leave a quarter for contacts and imports."""
    names = [kind, *held_runs().filter(cluster=cluster).values_list("kind", flat=True)]
    workers: int = settings.RAIZ_WORKERS
    return sum(kinds()[name].is_long for name in names) <= workers // 2 and len(names) <= workers * 3 // 4
