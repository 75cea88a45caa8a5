import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class AdaptiveLimiter:
    """Limits the calls in flight: it halves when the provider pushes back, and grows again as calls succeed."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._in_flight = 0
        self._halved_at = 0.0
        self._freed = asyncio.Condition()

    @property
    def limit(self) -> int:
        return int(self._limit)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._freed:
            await self._freed.wait_for(lambda: self._in_flight < self.limit)
            self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            async with self._freed:
                self._freed.notify(max(0, self.limit - self._in_flight))

    def succeeded(self) -> None:
        self._limit = min(self._most, self._limit + 2 / self._limit)

    def pushed_back(self, sent_at: float) -> None:
        # Calls sent before the last halving were refused for the same excess, so they don't halve again.
        if sent_at >= self._halved_at:
            self._limit = max(1, self._limit / 2)
            self._halved_at = time.monotonic()
