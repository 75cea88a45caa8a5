"""What an evaluation would use, measured on conversations that already exist."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.runs.costs.estimate import Estimate
from evals.runs.costs.forecast import Forecast
from evals.runs.costs.serializers import estimate_input
from evals.runs.evaluations.catalog import as_criterion, as_personality
from evals.runs.evaluations.config_input import EvaluationInput
from evals.runs.evaluations.live import traffic
from evals.runs.evaluations.models import Evaluation
from evals.simulation.customer import MAX_TURNS
from raiz.agents.models import Agent
from raiz.agents.operations import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidState
from raiz.common.json import Json
from raiz.conversations.models import CloseReason, Conversation, Origin, Status
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import Said, ToolCall, replies
from raiz.web.serializers import validated
from raiz.workspaces.providers import configured_provider

SAMPLE = 30
LOOK_UP = ToolCall(name="look_up", arguments={"for": "x" * 40}, result="x" * 400)

EvaluationEstimateInput = estimate_input(EvaluationInput)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_evaluation(actor: Actor, data: object) -> Estimate:
    """The calls, tokens and money that this evaluation would take."""
    fields = validated(EvaluationEstimateInput, data)
    agent = find_agent(actor, fields["agent_id"])
    return _simulated(agent, fields) if fields["origin"] == "simulated" else _live(agent, fields)


def estimate_again(original: Evaluation) -> Estimate:
    """A repeat of a simulation, which has its scenarios already."""
    if original.kind != Origin.SIMULATED:
        raise InvalidState(_("Real conversations cannot be had again with the draft. Repeat a simulated evaluation."))
    return _simulated(original.agent, original.config, writes_scenarios=False)


def _simulated(agent: Agent, fields: Json, *, writes_scenarios: bool = True) -> Estimate:
    provider, content, count = configured_provider(agent.workspace_id), agent.draft.content, fields["count"]
    models = {"agent": provider.resolve(content.model), "customer": provider.customer, "judge": provider.judge}
    forecast, criteria = Forecast(content, models), tuple(map(as_criterion, fields["criteria"]))
    if writes_scenarios:
        forecast.scenarios(count, fields["behavior"], fields.get("test_data", ""))
    basis, alike = _like_simulated(
        agent, has_tools=bool(content.integration_skills or content.knowledge or content.flow)
    )
    forecast.weight = count / len(alike)
    for transcript in alike:
        forecast.conversation(transcript, as_personality(fields["personalities"][0]))
        forecast.grades(criteria, transcript)
    return Estimate.of(forecast, agent, provider, "simulated", count, basis)


def _live(agent: Agent, fields: Json) -> Estimate:
    provider, in_window = configured_provider(agent.workspace_id), traffic(agent, fields["window"])
    forecast, criteria = (
        Forecast(agent.content, {"judge": provider.judge}),
        tuple(map(as_criterion, fields["criteria"])),
    )
    count, measured = in_window[: fields["count"]].count(), _newest(in_window)
    for transcript in measured:
        forecast.weight = count / len(measured)
        forecast.grades(criteria, transcript)
    return Estimate.of(forecast, agent, provider, "live", count, "conversations")


def _like_simulated(agent: Agent, *, has_tools: bool) -> tuple[str, list[list[Said]]]:
    """The basis and its conversations: earlier simulated ones, else real ones, else one of four turns."""
    closed = agent.conversations.filter(status=Status.CLOSED, has_reply=True).exclude(close_reason=CloseReason.ERROR)
    for basis, origin in (("simulations", Origin.SIMULATED), ("conversations", Origin.LIVE)):
        if found := _newest(closed.filter(origin=origin)):
            return basis, [_first_turns(transcript) for transcript in found]
    calls = [[], [LOOK_UP], [LOOK_UP], []] if has_tools else [[]] * 4
    return "assumption", [
        [said for made in calls for said in (Said("contact", "x" * 80), Said("agent", "x" * 200, made))]
    ]


def _newest(conversations: QuerySet[Conversation]) -> list[list[Said]]:
    return list(transcripts(list(conversations.order_by("-id").values_list("id", flat=True)[:SAMPLE])).values())


def _first_turns(transcript: list[Said]) -> list[Said]:
    beyond = replies(transcript)[MAX_TURNS:]
    return transcript[: beyond[0].start] if beyond else transcript
