from dataclasses import dataclass, replace

from evals.runs.costs.forecast import Forecast
from evals.runs.engine.cap import prices_of
from raiz.agents.models import Agent
from raiz.llm.calls import Usage
from raiz.llm.prices import Price, cost_of
from raiz.llm.provider import Provider

RECENT_RUNS = 5


@dataclass(frozen=True)
class Estimate:
    items: int  # Conversations or cases.
    basis: str
    usage_by_model: dict[str, Usage]
    prices: dict[str, Price | None]

    @classmethod
    def of(cls, forecast: Forecast, agent: Agent, provider: Provider, kind: str, items: int, basis: str) -> "Estimate":
        usage = _with_usual_answers(forecast, agent, kind)
        return cls(items, basis, usage, prices_of(provider, forecast.models.values()))

    @property
    def usage(self) -> Usage:
        return sum(self.usage_by_model.values(), Usage())

    @property
    def cost_usd(self) -> float | None:
        return cost_of(self.usage_by_model, self.prices)

    def share_within(self, max_cost_usd: float | None = None, max_tokens: int | None = None) -> float:
        """How much of the run a cap would pay for, where 1 is all of it."""
        needs = ((max_cost_usd, self.cost_usd), (max_tokens, self.usage.input_tokens + self.usage.output_tokens))
        return min([1.0, *(cap / needed for cap, needed in needs if cap and needed)])

    @property
    def unpriced_models(self) -> list[str]:
        return [model for model, price in self.prices.items() if price is None]


def _with_usual_answers(forecast: Forecast, agent: Agent, kind: str) -> dict[str, Usage]:
    """A model that reasons writes far more than it shows, which only earlier runs can tell."""
    recent = agent.runs.filter(kind=kind, status="completed", model_names=forecast.models).order_by("-created_at")
    earlier = list(recent.values_list("usage_by_model", flat=True)[:RECENT_RUNS])
    usage = forecast.usage
    for model, expected in usage.items():
        used = sum((Usage(**run[model]) for run in earlier if model in run), Usage())
        if used.output_tokens:
            usage[model] = replace(expected, output_tokens=round(expected.calls * used.output_tokens / used.calls))
    return usage
