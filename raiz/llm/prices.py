"""What models cost, in US dollars for a million tokens."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from raiz.llm.calls import Usage
from raiz.llm.lineup import Lineup, split

MILLION = 1_000_000
SHORT_CALL = 1000  # Tokens. Some models cost more in a very long call.


@dataclass(frozen=True)
class Price:
    input: float
    output: float
    cached: float
    cache_write: float | None = None  # None when writing to the cache costs what any input does.

    @classmethod
    def parse(cls, text: str) -> "Price":
        """From `input/output`, `input/output/cached` or `input/output/cached/cache_write`."""
        rates = [float(rate) for rate in text.split("/")]
        if len(rates) not in (2, 3, 4) or not all(0 <= rate < math.inf for rate in rates):
            raise ValueError(text)
        return cls(rates[0], rates[1], rates[2] if rates[2:] else rates[0], *rates[3:])

    def of(self, used: Usage) -> float:
        fresh = max(0, used.input_tokens - used.cached_tokens - used.cache_write_tokens)
        written = used.cache_write_tokens * (self.input if self.cache_write is None else self.cache_write)
        read = fresh * self.input + used.cached_tokens * self.cached
        return (read + written + used.output_tokens * self.output) / MILLION


def cost_of(usage: Mapping[str, Usage], prices: Mapping[str, Price | None]) -> float | None:
    """None when a model has no price, or its tokens went uncounted: part of a bill must not pass for all of it."""
    if any(used.is_uncounted and prices.get(model) != Price(0, 0, 0) for model, used in usage.items()):
        return None
    costs = [price.of(usage.get(model, Usage())) for model, price in prices.items() if price]
    return round(sum(costs), 8) if prices and len(costs) == len(prices) else None


def price_of(lineup: Lineup, resolved: str, overrides: Mapping[str, Price]) -> Price | None:
    provider, model = lineup.provider_for(resolved), split(resolved)[1]
    if provider.is_trial:
        return Price(0, 0, 0)
    given = overrides.get(resolved) or overrides.get(model)
    return given or (_listed(provider.url, model) if provider.url.startswith("https:") else None)


@lru_cache(maxsize=256)
def _listed(url: str, model: str) -> Price | None:
    """By the server's address too: the same name on someone's own server says nothing about its price."""
    import genai_prices  # Its table is large, and the settings import this module.

    def rate(**tokens: int) -> float:
        call = genai_prices.calc_price(genai_prices.Usage(**tokens), model, provider_api_url=url)
        return float(call.total_price * MILLION / SHORT_CALL)

    try:
        cached = rate(input_tokens=SHORT_CALL, cache_read_tokens=SHORT_CALL)
        fresh, written = rate(input_tokens=SHORT_CALL), rate(input_tokens=SHORT_CALL, cache_write_tokens=SHORT_CALL)
        price = Price(fresh, rate(output_tokens=SHORT_CALL), cached, None if written == fresh else written)
    except LookupError:
        return None
    return price if price.input or price.output else None  # The table also lists models whose price it lacks.
