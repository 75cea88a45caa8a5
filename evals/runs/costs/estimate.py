from dataclasses import dataclass, replace

from django.db.models import QuerySet

from evals.runs.costs.forecast import Forecast
from evals.runs.engine.cap import prices_of
from raiz.agents.models import Agent
from raiz.conversations.models import CloseReason, Conversation, ConversationStatus, Origin
from raiz.conversations.transcripts import transcripts
from raiz.llm.calls import Usage
from raiz.llm.lineup import Lineup
from raiz.llm.prices import Price, cost_of
from raiz.runtime.content import Content
from raiz.runtime.transcript import Said, ToolCall, replies

RECENT_RUNS, SAMPLE = 5, 30
LOOK_UP = ToolCall(name="look_up", arguments={"for": "x" * 40}, result="x" * 400)


@dataclass(frozen=True)
class Estimate:
    items: int  # Conversations or cases.
    basis: str
    usage_by_model: dict[str, Usage]
    prices: dict[str, Price | None]

    @classmethod
    def of(cls, forecast: Forecast, agent: Agent, provider: Lineup, kind: str, items: int, basis: str) -> "Estimate":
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


def like_simulated(agent: Agent, content: Content, max_turns: int) -> tuple[str, list[list[Said]]]:
    """The basis and its conversations: earlier simulated ones, else real ones, else one of four turns."""
    closed = agent.conversations.filter(status=ConversationStatus.CLOSED, has_reply=True).exclude(
        close_reason=CloseReason.ERROR
    )
    for basis, origin in (("simulations", Origin.SIMULATED), ("conversations", Origin.LIVE)):
        if found := newest(closed.filter(origin=origin)):
            return basis, [_first_turns(transcript, max_turns) for transcript in found]
    has_tools = content.integration_skills or content.knowledge or content.flow
    calls = [[], [LOOK_UP], [LOOK_UP], []] if has_tools else [[]] * 4
    return "assumption", [
        [said for made in calls[:max_turns] for said in (Said("contact", "x" * 80), Said("agent", "x" * 200, made))]
    ]


def newest(conversations: QuerySet[Conversation]) -> list[list[Said]]:
    return list(transcripts(list(conversations.order_by("-id").values_list("id", flat=True)[:SAMPLE])).values())


def _first_turns(transcript: list[Said], most: int) -> list[Said]:
    beyond = replies(transcript)[most:]
    return transcript[: beyond[0].start] if beyond else transcript
