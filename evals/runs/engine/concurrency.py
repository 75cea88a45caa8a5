"""Like asyncio.TaskGroup, but the first exception comes out as itself, not in a group."""

import asyncio
from collections.abc import Coroutine
from typing import Any

Work = Coroutine[Any, Any, object]


async def together(*work: Work) -> None:
    """Run until all are done, or one raises."""
    await _run(work, asyncio.FIRST_EXCEPTION)


async def first_of(*work: Work) -> None:
    """Run until one is done or raises."""
    await _run(work, asyncio.FIRST_COMPLETED)


async def _run(work: tuple[Work, ...], until: str) -> None:
    tasks = [asyncio.create_task(one) for one in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=until)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()
