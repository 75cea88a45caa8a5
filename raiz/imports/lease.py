"""One process at a time works on an import, for as long as it keeps saying that it is alive."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Thread
from uuid import uuid4

from django.db import DatabaseError, connection
from django.utils import timezone

from raiz.imports.models import BUSY, Import

LEASE_LENGTH = timedelta(seconds=60)
HEARTBEAT_SECONDS = 10


class LeaseLost(Exception):
    """The import was deleted, or given up for dead."""


def claim(import_id: str) -> Import | None:
    free = Import.objects.filter(pk=import_id, status__in=BUSY, lease=None)
    if not free.update(lease=uuid4(), lease_ends_at=timezone.now() + LEASE_LENGTH):
        return None
    return Import.objects.select_related("agent", "workspace").filter(pk=import_id).first()


def save(record: Import, **fields: object) -> None:
    """Write the fields if the lease is still held. In a transaction, that guards its other writes too."""
    now = timezone.now()
    held = Import.objects.filter(pk=record.pk, lease=record.lease)
    if not held.update(**fields, updated_at=now, lease_ends_at=now + LEASE_LENGTH):
        raise LeaseLost


@contextmanager
def heartbeat(record: Import) -> Iterator[None]:
    """From a thread, because sorting a large table writes nothing for a long while."""
    stopped = Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            with suppress(LeaseLost, DatabaseError):  # The work finds out at its next write.
                save(record)
        connection.close()

    Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
