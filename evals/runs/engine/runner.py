"""One django-q2 task takes a whole run, and works through its items with asyncio."""

import asyncio
import contextlib
import logging
from typing import Any

from evals.prompts import prompt_hashes, prompt_version
from evals.runs.engine.cap import CapReached, Pace
from evals.runs.engine.concurrency import first_of, together
from evals.runs.engine.ending import end
from evals.runs.engine.job import Job, RunFailed
from evals.runs.engine.kinds import kinds
from evals.runs.engine.models import CAP_REACHED, CRASHED, PREPARATION_FAILED, Run, RunStatus
from evals.runs.engine.queue import claim, hand_back
from evals.runs.engine.session import DatabaseDown, RunClient, Session
from raiz.common.logs import about_run
from raiz.jobs.leases import Lease, LeaseLost
from raiz.llm.client import working_on
from raiz.llm.errors import Failed, Failure, Outage, ProviderDown
from raiz.llm.lineup import Lineup
from raiz.llm.transport import warm_up
from raiz.runtime.deployments import Deployments
from raiz.server.workers import stopping
from raiz.workspaces.providers import lineup_of
from raiz.workspaces.secrets import deployments_of

logger = logging.getLogger(__name__)

MAX_CRASHES = 5
LOADED_AT_ONCE = 32
LANES_PER_CALL = 1.25  # The extra lanes have a call ready whenever one ends.


class Terminated(Exception):
    """The worker was told to stop."""


def preload() -> None:
    """A run's new worker, or a service's first model call, would otherwise load all of this while someone waits."""
    kinds()
    warm_up()


def work_on(run_id: str) -> None:
    lease = claim(run_id)
    if lease and (run := lease.row.first()):
        with about_run(run_id):
            logger.info("A worker took the run.", extra={"kind": run.kind, "total": run.total})
            _see_through(run, lease)


def _see_through(run: Run, lease: Lease[Run]) -> None:
    if run.crashes >= MAX_CRASHES:
        end(lease.row, RunStatus.FAILED, CRASHED)
        return
    try:
        lineup = lineup_of(run.workspace_id)
        if run.model_names and not lineup.is_configured:
            raise ProviderDown(Outage.UNAUTHORIZED, "")
        if lineup.is_trial:  # It may have taken another model's place since the run was created.
            lease.row.update(trial_model=True)
        origins = lineup.origins(run.model_names)
        for role, before in run.model_origins.items():
            origins[role] = before if before.endswith(origins[role]) else f"{before}+{origins[role]}"
        if origins != run.model_origins:
            lease.row.update(model_origins=origins)
        if (version := prompt_version(prompt_hashes(run.prompts))) not in run.prompt_version:
            lease.row.update(prompt_version=f"{run.prompt_version}+{version}")
        asyncio.run(_work(lease, run.of_kind.job(run.id), lineup, run, deployments_of(run.workspace_id)))
    except LeaseLost:
        pass
    except Terminated:
        hand_back(lease)
        logger.info("The worker is stopping, and handed the run back.")
    except CapReached:
        end(lease.row, RunStatus.CANCELLED, CAP_REACHED)
    except ProviderDown as outage:
        end(lease.row, RunStatus.FAILED, outage.code, outage.model)
    except RunFailed as failure:
        end(lease.row, RunStatus.FAILED, failure.code)
    except Failed as failure:
        end(lease.row, RunStatus.FAILED, PREPARATION_FAILED, failure.code)
    except DatabaseDown:
        logger.exception("The run lost the database. It goes on once that is back.")
    except Exception:
        logger.exception("The run failed.")
        end(lease.row, RunStatus.FAILED, Failure.INTERNAL)
    else:
        end(lease.row, RunStatus.COMPLETED)


async def _work(lease: Lease[Run], job: Job[Any, Any], lineup: Lineup, run: Run, deployments: Deployments) -> None:
    async with RunClient(lineup) as models:
        with contextlib.closing(Session(lease, models, run, deployments)) as session:
            try:
                await session.flush()  # Learns whether it must give way, before its first call.
                lanes = int(lineup.max_concurrency * LANES_PER_CALL)
                await first_of(_work_through(session, job, lanes), session.keep_flushing(), _sigterm())
            finally:
                await session.flush()  # Whatever stopped the run, what is finished is kept.


async def _work_through(session: Session, job: Job[Any, Any], lanes: int) -> None:
    """Each lane finishes an item before it takes another, so results arrive steadily and a cancel wastes little."""
    await job.prepare(session)
    pending = await session.read(lambda: list(job.items().filter(finished_at=None).order_by("position")))
    loaded: asyncio.Queue[tuple[Any, Any]] = asyncio.Queue(lanes)
    untaken, pace = iter(pending), Pace(session.budget)

    async def load() -> None:
        for start in range(0, len(pending), LOADED_AT_ONCE):
            items = pending[start : start + LOADED_AT_ONCE]
            for pair in zip(items, await session.read(job.load, items), strict=True):
                await loaded.put(pair)

    async def lane() -> None:
        for _ in untaken:
            async with pace.room():
                await _work_one(session, job, *await loaded.get())

    await together(load(), *(lane() for _ in range(lanes)))
    session.accept_timeouts()


async def _work_one(session: Session, job: Job[Any, Any], item: Any, source: Any) -> None:
    working_on.set(item.pk)
    try:
        await job.work(session, item, source)
    except Failed as failure:
        session.save(job.finish, item, error_code=failure.code, error_detail=failure.detail)
    except (ProviderDown, RunFailed, CapReached, LeaseLost, *DatabaseDown):
        raise
    except Exception:
        logger.exception("An item failed.", extra={"item": item.pk})
        session.save(job.finish, item, error_code=Failure.INTERNAL)


async def _sigterm() -> None:
    while not stopping.is_set():
        await asyncio.sleep(0.05)
    raise Terminated
