import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class AdaptiveLimiter:
    """Limits the calls in flight: it halves when the provider pushes back, and grows again as calls succeed."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._in_flight = 0
        self._halved_at = 0.0
        self._is_paused = False
        self._waiting: deque[asyncio.Future[None]] = deque()

    @property
    def limit(self) -> int:
        return 0 if self._is_paused else int(self._limit)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """First come, first served."""
        admitted = asyncio.get_running_loop().create_future()
        self._waiting.append(admitted)
        self._admit()
        try:
            await admitted
            yield
        finally:
            self._in_flight -= not admitted.cancelled()
            self._admit()

    def pause(self, is_paused: bool) -> None:
        """While paused, no call starts."""
        self._is_paused = is_paused
        self._admit()

    def succeeded(self) -> None:
        self._limit = min(self._most, self._limit + 2 / self._limit)

    def pushed_back(self, sent_at: float) -> None:
        # Calls sent before the last halving were refused for the same excess, so they don't halve again.
        if sent_at >= self._halved_at:
            self._limit = max(1, self._limit / 2)
            self._halved_at = time.monotonic()

    def one_at_a_time(self) -> None:
        self._most, self._limit = 1, 1

    def _admit(self) -> None:
        while self._waiting and self._in_flight < self.limit:
            if not (waiter := self._waiting.popleft()).cancelled():
                waiter.set_result(None)
                self._in_flight += 1
