"""Who may write to a row of background work. A task can arrive twice and a worker can die, so only a lease is trusted.

The row has two columns for it: `lease`, the holder's token, and `lease_ends_at`, which the holder keeps putting off.
Once that time passes, a sweep takes the holder for dead.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from threading import Event, Thread
from typing import Generic, TypeVar
from uuid import UUID, uuid4

from django import db
from django.db.models import Model, QuerySet
from django.utils import timezone

Row = TypeVar("Row", bound=Model)

RENEWALS = 6  # By a heartbeat, within one lease's length.


class LeaseLost(Exception):
    """The work was cancelled or deleted, or its holder was taken for dead."""


@dataclass(frozen=True)
class Lease(Generic[Row]):
    model: type[Row]
    row_id: str
    token: UUID | None
    length: timedelta

    @classmethod
    def take(cls, among: QuerySet[Row], row_id: str, length: timedelta, **changes: object) -> "Lease[Row] | None":
        """Return None if the row is not among those, or someone holds it."""
        token = uuid4()
        free = among.filter(pk=row_id, lease=None)
        taken = free.update(lease=token, lease_ends_at=timezone.now() + length, **changes)
        return cls(among.model, row_id, token, length) if taken else None

    @property
    def row(self) -> QuerySet[Row]:
        """The row, for as long as this lease holds."""
        return self.model._default_manager.filter(pk=self.row_id, lease=self.token)

    def renew(self, **changes: object) -> None:
        """Called first in a transaction, this also locks the row until the rest is written."""
        if not self.row.update(lease_ends_at=timezone.now() + self.length, **changes):
            raise LeaseLost

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        """Renew it from a thread, for work that may write nothing for a long while."""
        stopped = Event()

        def beat() -> None:
            while not stopped.wait(self.length.total_seconds() / RENEWALS):
                with suppress(LeaseLost, db.DatabaseError):  # The work finds out at its next write.
                    self.renew()
            db.connection.close()

        Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
