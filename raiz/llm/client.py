"""The one retry policy."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, Self

from raiz.llm.calls import Allowance, Call, ModelSays, Speech, Usage, UserSays
from raiz.llm.errors import Failed, Failure, Outage, Passing, PassingFault, ProviderDown
from raiz.llm.limiter import AdaptiveLimiter
from raiz.llm.lineup import Lineup
from raiz.llm.provider import Provider

if TYPE_CHECKING:
    from raiz.llm.transport import Transport

MAX_FAULTS = 8
MAX_TIMEOUTS = 5  # Of one model, with no answer between. That many are an outage.
FIRST_WAIT = 0.5
LONGEST_WAIT = 15
RATE_LIMIT_PATIENCE = 300  # Seconds in which no call at all gets through, before giving up.

Faults = Counter[tuple[str, str]]  # Failed attempts, by model and code.

# A caller may name the item that its task works on, to learn from an outage which items its timeouts hit.
working_on: ContextVar[object] = ContextVar("working_on", default=None)


class Models(Protocol):
    """What turns and judges need of a client."""

    def turn_timeout_for(self, model: str) -> float: ...

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays: ...


class ModelClient:
    """Calls for one run or one reply, which share a limit on concurrency and a count of what they used."""

    def __init__(self, lineup: Lineup, on_rate_limit: Callable[[], Awaitable[None]] | None = None) -> None:
        self.lineup = lineup
        self.turn_timeout = lineup.turn_timeout  # The longest, over all connections.
        self.limiter = AdaptiveLimiter(lineup.max_concurrency)  # Over all connections. Each has one of its own too.
        self.before_call: Callable[[], None] = lambda: None  # It may raise, to stop the call.
        self._on_rate_limit = on_rate_limit
        self._lines: dict[str, tuple[Transport, AdaptiveLimiter]] = {}
        self._usage: dict[str, Usage] = defaultdict(Usage)
        self._retrying = 0
        self._faults: Faults = Counter()
        self._answered_at: dict[str, float] = defaultdict(float)
        self._timed_out: dict[str, list[object]] = defaultdict(list)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        for transport, _limiter in self._lines.values():
            await transport.close()

    def turn_timeout_for(self, model: str) -> float:
        return self.lineup.provider_for(model).turn_timeout

    @property
    def is_waiting(self) -> bool:
        """Whether some model's last call timed out, or a call is waiting to be tried again."""
        return bool(self._retrying or any(self._timed_out.values()))

    def take_usage(self) -> dict[str, Usage]:
        """What each model has used since this was last asked."""
        usage, self._usage = self._usage, defaultdict(Usage)
        return usage

    def take_faults(self) -> Faults:
        faults, self._faults = self._faults, Counter()
        return faults

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays:
        """Raises Failed when this call cannot succeed, and ProviderDown when none can."""
        return await self._with_retries(call, allowance)

    async def transcribe(self, speech: Speech, allowance: Allowance) -> str:
        """The words in the audio, which may be none. Raises as `complete` does."""
        return (await self._with_retries(speech, allowance)).text

    async def _with_retries(self, call: Call | Speech, allowance: Allowance) -> ModelSays:
        began, faults, backoff = time.monotonic(), 0, FIRST_WAIT
        while True:
            try:
                return await self._attempt(call, allowance)
            except PassingFault as fault:
                faults += not fault.is_rate_limit
                wait = fault.retry_after or backoff
                if fault.is_rate_limit and self._on_rate_limit:
                    await self._on_rate_limit()
            if faults == MAX_FAULTS:
                raise Failed(Failure.MODEL_ERROR)
            if time.monotonic() - max(began, self._answered_at[call.model]) > RATE_LIMIT_PATIENCE:
                raise ProviderDown(Outage.UNAVAILABLE, call.model)
            self._retrying += 1
            try:
                await asyncio.sleep(wait * random.uniform(1, 1.25))
            finally:
                self._retrying -= 1
            backoff = min(LONGEST_WAIT, backoff * 2)
            if faults == MAX_FAULTS - 1 and isinstance(call, Call):
                await self._rule_out_outage(call.model)

    async def _rule_out_outage(self, model: str) -> None:
        """A call is only blamed if the model answers a trivial one. What an outage stops can be resumed."""
        trivial = Call(model, "Answer with one word.", [UserSays("Hi")])
        try:
            await self._attempt(trivial, Allowance(self.turn_timeout_for(model)))
        except (PassingFault, Failed) as fault:
            if not (isinstance(fault, PassingFault) and fault.is_rate_limit):
                raise ProviderDown(Outage.UNAVAILABLE, model) from None

    async def _attempt(self, call: Call | Speech, allowance: Allowance) -> ModelSays:
        provider, model = self.lineup.locate(call.model)
        transport, limiter = self._line_to(provider)
        transport.load(model)
        async with limiter.slot(), self.limiter.slot():
            self.before_call()
            sent_at, may_be_queued = time.monotonic(), provider.kind == "ollama" and limiter.limit > 1
            try:
                try:
                    async with asyncio.timeout(allowance.left):
                        said, usage = await _send(transport, replace(call, model=model))
                except TimeoutError:
                    limiter.pushed_back(sent_at)
                    if may_be_queued:  # Ollama queues calls and never says 429, so this one may not have begun.
                        limiter.one_at_a_time()
                        raise PassingFault(Passing.RATE_LIMITED) from None
                    allowance.spent = allowance.seconds
                    raise self._timeout_of(call.model) from None
            except (PassingFault, Failed, ProviderDown) as fault:
                self._faults[call.model, fault.code] += 1
                if isinstance(fault, PassingFault) and fault.is_rate_limit:
                    limiter.pushed_back(sent_at)
                if isinstance(fault, ProviderDown):
                    fault.model = call.model  # With its connection.
                raise
            limiter.succeeded()
            self._timed_out[call.model].clear()
            self._answered_at[call.model] = now = time.monotonic()
            self._usage[call.model] += usage
            allowance.spent += now - sent_at
            return replace(said, usage=usage)

    def _line_to(self, provider: Provider) -> "tuple[Transport, AdaptiveLimiter]":
        # The SDKs take seconds to import, and most commands call no model. A server has them from its pages.
        from raiz.llm.transport import Transport

        if provider.name not in self._lines:
            self._lines[provider.name] = Transport(provider), AdaptiveLimiter(provider.max_concurrency)
        return self._lines[provider.name]

    def _timeout_of(self, model: str) -> Exception:
        streak = self._timed_out[model]
        streak.append(working_on.get())
        if len(streak) < MAX_TIMEOUTS:
            return Failed(Failure.TIMEOUT)
        return ProviderDown(Outage.UNAVAILABLE, model, timed_out=[*streak])


async def _send(transport: "Transport", call: Call | Speech) -> tuple[ModelSays, Usage]:
    return await (transport.send(call) if isinstance(call, Call) else transport.transcribe(call))
