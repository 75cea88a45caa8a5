"""Who may write to a run. A task can arrive twice and a worker can die, so only the lease is trusted."""

import os
import socket
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from evals.engine.kinds import job_type
from evals.engine.models import ACTIVE, Run, Status

LEASE_LENGTH = timedelta(seconds=15)
TRY_AGAIN_IN = timedelta(seconds=1)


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
        if not self.run.update(lease_ends_at=timezone.now() + LEASE_LENGTH, **changes):
            raise LeaseLost

    def hand_back(self) -> None:
        self.run.update(lease=None, lease_ends_at=timezone.now())


def claim(run_id: str) -> Lease | None:
    """Return a lease, or None when the run is not free to take."""
    now, token, cluster = timezone.now(), uuid4(), f"{socket.gethostname()}:{os.getpgid(0)}"
    free = Run.objects.filter(pk=run_id, status__in=ACTIVE, lease=None)
    kind = free.values_list("kind", flat=True).first()
    if kind and job_type(kind).is_long and not _has_room_for_long_run(cluster):
        free.update(lease_ends_at=now + TRY_AGAIN_IN)
        return None
    taken = free.update(status=Status.RUNNING, lease=token, lease_ends_at=now + LEASE_LENGTH, cluster=cluster)
    return Lease(run_id, token) if taken else None


def _has_room_for_long_run(cluster: str) -> bool:
    """Half of the workers stay free for replays, imports and contacts."""
    held = Run.objects.filter(cluster=cluster, lease__isnull=False, lease_ends_at__gt=timezone.now())
    return sum(job_type(kind).is_long for kind in held.values_list("kind", flat=True)) < settings.RAIZ_WORKERS // 2
