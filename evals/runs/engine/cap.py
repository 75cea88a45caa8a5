"""A run's optional limit on what it spends."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict
from typing import TypedDict

from django.conf import settings
from django.utils.translation import gettext as _

from evals.runs.engine.models import Run
from raiz.common.errors import InvalidInput
from raiz.llm.calls import Usage
from raiz.llm.lineup import Lineup
from raiz.llm.prices import Price, cost_of, price_of

USUAL_READ, USUAL_WRITTEN = 3000, 300  # Tokens in one call.


class Cap(TypedDict, total=False):
    """An operation that starts a run takes `**cap: Unpack[Cap]`."""

    max_cost_usd: float | None
    max_tokens: int | None


def share_of(cap: Cap, share: float) -> Cap:
    """For one of several runs that spend a cap between them."""
    money, tokens = cap.get("max_cost_usd"), cap.get("max_tokens")
    return Cap(max_cost_usd=money and money * share, max_tokens=tokens and math.ceil(tokens * share))


class CapReached(Exception):
    pass


def prices_of(provider: Lineup, models: Iterable[str]) -> dict[str, Price | None]:
    return {model: price_of(provider, model, settings.RAIZ_PRICES) for model in models}


def set_terms(run: Run, provider: Lineup, cap: Cap) -> None:
    """Copy today's prices and the asked cap onto a new run."""
    prices = prices_of(provider, run.model_names.values())
    run.prices = {model: price and asdict(price) for model, price in prices.items()}
    run.max_cost_usd, run.max_tokens = cap.get("max_cost_usd"), cap.get("max_tokens")
    if run.max_cost_usd and (unpriced := [model for model, price in prices.items() if price is None]):
        message = _("The price of %(models)s is unknown, so money cannot be counted. Cap the tokens instead.")
        raise InvalidInput.of("maxCostUsd", message % {"models": ", ".join(unpriced)})


class Budget:
    """How much of its cap a run has spent."""

    def __init__(self, run: Run, used: Callable[[], Mapping[str, Usage]]) -> None:
        self._run, self._used = run, used
        self.is_set = bool(run.max_cost_usd or run.max_tokens)

    def check(self) -> None:
        """Before each call."""
        if self.is_set and self.spent() >= 1:
            raise CapReached

    def spent(self) -> float:
        """How much of the cap is spent, where 1 is all of it."""
        run, used = self._run, {model: _counted(one) for model, one in self._used().items()}
        tokens = sum(one.input_tokens + one.output_tokens for one in used.values())
        money = (cost_of(used, run.price_list) or 0) / run.max_cost_usd if run.max_cost_usd else 0
        return max(money, tokens / run.max_tokens if run.max_tokens else 0)


def _counted(used: Usage) -> Usage:
    """A cap must also stop a run on a server that reports no tokens."""
    if not used.is_uncounted:
        return used
    return Usage(used.calls, input_tokens=used.calls * USUAL_READ, output_tokens=used.calls * USUAL_WRITTEN)


class Pace:
    """Begins only as much work as the cap can finish. Begun all at once, it would overspend and finish nothing."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._turn = asyncio.Condition()
        self._working = self._finished = 0
        self._spent_before = budget.spent()

    @asynccontextmanager
    async def room(self) -> AsyncIterator[None]:
        async with self._turn:
            await self._turn.wait_for(self._has_room)
            self._working += 1
        yield
        async with self._turn:
            self._working -= 1
            self._finished += 1
            self._turn.notify_all()

    def _has_room(self) -> bool:
        if not self._budget.is_set:
            return True
        share = self._budget.spent()
        if not (self._working and self._finished):
            return not self._working
        # Pieces vary, so a few finished ones vouch for only a few more.
        each = (share - self._spent_before) / self._finished
        return self._working <= 2 * self._finished and share + (self._working + 1) * each <= 1
