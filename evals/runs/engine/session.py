"""What a job works through: the models, and one database thread that saves in batches under the lease."""

import asyncio
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import asdict
from functools import partial
from typing import Any, ParamSpec, TypeVar

from django import db
from django.conf import settings
from django.db import transaction

from evals.runs.engine.cap import Budget, Pace
from evals.runs.engine.concurrency import Work, together
from evals.runs.engine.models import Run
from raiz.jobs.leases import Lease
from raiz.jobs.provider_watch import is_reply_waiting, record_faults
from raiz.llm.calls import Usage
from raiz.llm.client import Faults, ModelClient, working_on
from raiz.runtime.deployments import Deployments

TICK = 0.25
QUIET_SECONDS = 3  # With calls failing and none answered for this long, a run is waiting on its provider.
DatabaseDown = (db.OperationalError, db.InterfaceError, db.InternalError)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Entry = TypeVar("Entry")


class RunClient(ModelClient):
    def is_in_doubt(self, item_id: object) -> bool:
        """Whether a call for this item timed out, and its model has answered nothing since."""
        return any(item_id in streak for streak in self._timed_out.values())


class Session:
    def __init__(self, lease: Lease[Run], models: RunClient, run: Run, deployments: Deployments) -> None:
        self.models, self.budget = models, Budget(run, self.used)
        self.deployments, self._uses_models = deployments, bool(run.model_names)
        models.before_call = self.budget.check
        self._lease = lease
        self._usage = {model: Usage(**used) for model, used in run.usage_by_model.items()}
        self._answered_at = time.monotonic()
        self._held: dict[object, list[Callable[[], None]]] = {}
        self._writes: list[Callable[[], object]] = []
        self._groups: dict[Callable[[list[Any]], object], list[Any]] = {}
        self._thread = ThreadPoolExecutor(1, "database")
        self._one_flush = asyncio.Lock()

    async def for_each(self, work: Callable[[Entry], Work], entries: Iterable[Entry]) -> None:
        """For work outside the items: all at once, or as many at a time as the cap can pay for."""
        pace = Pace(self.budget)

        async def paced(entry: Entry) -> None:
            async with pace.room():
                await work(entry)

        await together(*map(paced, entries))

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
        self._unless_in_doubt(lambda: self._writes.append(lambda: write(*args, **kwargs)))

    def save_with_others(self, write: Callable[[list[Entry]], object], entry: Entry) -> None:
        """As `save`, with one call for all of a batch's entries. SQLite lets no one else write during a batch."""

        def join_batch() -> None:
            if write not in self._groups:
                self._writes.append(partial(write, self._groups.setdefault(write, [])))
            self._groups[write].append(entry)

        self._unless_in_doubt(join_batch)

    def accept_timeouts(self) -> None:
        """The work is over and there was no outage, so the timeouts that are left belong to their items."""
        self._release([*self._held])

    def used(self) -> dict[str, Usage]:
        """What each model has used in the whole run."""
        for model, used in self.models.take_usage().items():
            self._usage[model] = self._usage.get(model, Usage()) + used
            self._answered_at = time.monotonic()
        return self._usage

    async def flush(self) -> None:
        """Save what is queued, and renew the lease. Raises LeaseLost, which is also how a cancel is noticed."""
        async with self._one_flush:
            self._release([item_id for item_id in self._held if not self._is_in_doubt(item_id)])
            batch, self._groups = [*self._writes], {}
            usage = {model: asdict(used) for model, used in self.used().items()}
            await self.read(self._write, batch, usage_by_model=usage, is_waiting=self._is_waiting())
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

    def _unless_in_doubt(self, queue_write: Callable[[], None]) -> None:
        """A timeout may be the start of an outage. Until that is known, nothing of its item is saved.

        So if the run then fails, the item is still unfinished, and a resume takes it again.
        """
        item_id = working_on.get()
        if item_id and (item_id in self._held or self._is_in_doubt(item_id)):
            self._held.setdefault(item_id, []).append(queue_write)
        else:
            queue_write()

    def _is_in_doubt(self, item_id: object) -> bool:
        return self.models.is_in_doubt(item_id) or self.deployments.is_in_doubt(item_id)

    def _release(self, item_ids: list[object]) -> None:
        for item_id in item_ids:
            for queue_write in self._held.pop(item_id):
                queue_write()

    def _is_waiting(self) -> bool:
        """A provider that hangs gives no sign until the first timeout, so a long silence counts too."""
        patience = QUIET_SECONDS if self.models.is_waiting else self.models.turn_timeout / 2
        return self._uses_models and time.monotonic() - self._answered_at > patience

    def _must_give_way(self, faults: Faults) -> bool:
        record_faults(self.models.lineup, faults)
        return is_reply_waiting(self.models.lineup)

    def _write(self, batch: list[Callable[[], object]], **progress: object) -> None:
        with transaction.atomic():
            _limit_silence()
            self._lease.renew(**progress, **({"crashes": 0} if batch else {}))
            for write in batch:
                write()


def _limit_silence() -> None:
    """A machine that vanished halfway through a batch would keep the run locked until TCP noticed."""
    if db.connection.vendor == "postgresql":
        with db.connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL idle_in_transaction_session_timeout = {settings.RAIZ_LEASE_SECONDS * 1000:.0f}")
