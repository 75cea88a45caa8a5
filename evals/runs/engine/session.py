"""What a job works through: the models, and one database thread that saves in batches under the lease."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import asdict
from typing import Any, ParamSpec, TypeVar

from django import db
from django.conf import settings
from django.db import transaction

from evals.runs.engine.leases import Lease
from raiz.common.json import Json
from raiz.llm.calls import Usage
from raiz.llm.client import Faults, ModelClient
from raiz.server.provider_watch import is_reply_waiting, record_faults

TICK = 0.25
DatabaseDown = (db.OperationalError, db.InterfaceError, db.InternalError)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Entry = TypeVar("Entry")


class Session:
    def __init__(self, lease: Lease, models: ModelClient, usage_so_far: Json) -> None:
        self.models = models
        self._lease = lease
        self._usage = {model: Usage(**used) for model, used in usage_so_far.items()}
        self._writes: list[Callable[[], object]] = []
        self._groups: dict[Callable[[list[Any]], object], list[Any]] = {}
        self._thread = ThreadPoolExecutor(1, "database")
        self._one_flush = asyncio.Lock()

    async def read(
        self, query: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Run a function in the database thread, waiting out a database that is restarting."""
        give_up_at = time.monotonic() + settings.RAIZ_LEASE_SECONDS
        loop = asyncio.get_running_loop()
        while True:
            try:
                return await loop.run_in_executor(self._thread, copy_context().run, lambda: query(*args, **kwargs))
            except DatabaseDown:
                self.models.limiter.pause(True)  # Until the next flush: what cannot be saved may be paid for twice.
                if time.monotonic() > give_up_at:
                    raise
                await loop.run_in_executor(self._thread, db.connections.close_all)
                await asyncio.sleep(TICK)

    def save(self, write: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        """Queue a write for the next batch. It may run twice, so it must be harmless to repeat."""
        self._writes.append(lambda: write(*args, **kwargs))

    def save_with_others(self, write: Callable[[list[Entry]], object], entry: Entry) -> None:
        """As `save`, with one call for all of a batch's entries. SQLite lets no one else write during a batch."""
        if write not in self._groups:
            self.save(write, self._groups.setdefault(write, []))
        self._groups[write].append(entry)

    def used(self) -> dict[str, Usage]:
        """What each model has used in the whole run."""
        for model, used in self.models.take_usage().items():
            self._usage[model] = self._usage.get(model, Usage()) + used
        return self._usage

    async def flush(self) -> None:
        """Save what is queued, and renew the lease. Raises LeaseLost, which is also how a cancel is noticed."""
        async with self._one_flush:
            batch, self._groups = [*self._writes], {}
            await self.read(self._write, batch, {model: asdict(used) for model, used in self.used().items()})
            del self._writes[: len(batch)]
            # Shielded: the run's end cancels a flush, and the faults that it took would go uncounted.
            must_give_way = asyncio.shield(self.read(self._must_give_way, self.models.take_faults()))
            self.models.limiter.pause(await must_give_way)

    async def keep_flushing(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            await self.flush()

    def close(self) -> None:
        self._thread.submit(db.connections.close_all)
        self._thread.shutdown()

    def _must_give_way(self, faults: Faults) -> bool:
        record_faults(self.models.provider, faults)
        return is_reply_waiting(self.models.provider)

    def _write(self, batch: list[Callable[[], object]], usage: Json) -> None:
        with transaction.atomic():
            _limit_silence()
            self._lease.renew(usage_by_model=usage, **({"crashes": 0} if batch else {}))
            for write in batch:
                write()


def _limit_silence() -> None:
    """A machine that vanished halfway through a batch would keep the run locked until TCP noticed."""
    if db.connection.vendor == "postgresql":
        with db.connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL idle_in_transaction_session_timeout = {settings.RAIZ_LEASE_SECONDS * 1000:.0f}")
