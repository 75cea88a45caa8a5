"""The one retry policy."""

import asyncio
import itertools
import random
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Protocol, Self

from raiz.llm.calls import Allowance, Call, ModelSays, Usage
from raiz.llm.errors import Failed, Failure, Outage, PassingFault, ProviderDown
from raiz.llm.limiter import AdaptiveLimiter
from raiz.llm.provider import Provider
from raiz.llm.transport import Transport

MAX_FAULTS = 8
FIRST_WAIT = 0.5
LONGEST_WAIT = 15
RATE_LIMIT_PATIENCE = 300  # Seconds in which no call at all gets through, before giving up.


class Models(Protocol):
    """What turns and judges need of a client."""

    turn_timeout: float

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays: ...


class ModelClient:
    """Calls for one run or one reply, which share a limit on concurrency and a count of what they used."""

    def __init__(self, provider: Provider) -> None:
        self.turn_timeout = provider.turn_timeout
        self.before_call: Callable[[], None] = lambda: None  # It may raise, to stop the call.
        self._transport = Transport(provider)
        self._limiter = AdaptiveLimiter(provider.max_concurrency)
        self._usage: dict[str, Usage] = defaultdict(Usage)
        self._answered_at: dict[str, float] = defaultdict(float)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._transport.close()

    def take_usage(self) -> dict[str, Usage]:
        """What each model has used since this was last asked."""
        usage, self._usage = self._usage, defaultdict(Usage)
        return usage

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays:
        """Raises Failed when this call cannot succeed, and ProviderDown when none can."""
        began, faults = time.monotonic(), 0
        for attempt in itertools.count():
            try:
                return await self._attempt(call, allowance)
            except PassingFault as fault:
                faults += not fault.is_rate_limit
                answered_at = self._answered_at[call.model]
                if faults == MAX_FAULTS and answered_at > began:
                    raise Failed(Failure.MODEL_ERROR) from None  # Others get through, so it is this call.
                if faults == MAX_FAULTS or time.monotonic() - max(began, answered_at) > RATE_LIMIT_PATIENCE:
                    break
                backoff = min(LONGEST_WAIT, FIRST_WAIT * 2 ** min(attempt, 10))
                await asyncio.sleep((fault.retry_after or backoff) * random.uniform(1, 1.25))
        raise ProviderDown(Outage.UNAVAILABLE, call.model)

    async def _attempt(self, call: Call, allowance: Allowance) -> ModelSays:
        async with self._limiter.slot():
            self.before_call()
            sent_at = time.monotonic()
            try:
                async with asyncio.timeout(allowance.left):
                    said, usage = await self._transport.send(call)
            except TimeoutError:
                allowance.spent = allowance.seconds
                raise Failed(Failure.TIMEOUT) from None
            except PassingFault as fault:
                if fault.is_rate_limit:
                    self._limiter.pushed_back(sent_at)
                raise
            self._limiter.succeeded()
            self._answered_at[call.model] = now = time.monotonic()
            self._usage[call.model] += usage
            allowance.spent += now - sent_at
            return said
