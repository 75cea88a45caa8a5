"""What an evaluation would use, measured on conversations that already exist."""

from django.utils.translation import gettext as _

from evals.checks.conversation_judge import Purpose
from evals.runs.costs.estimate import Estimate, like_simulated, newest
from evals.runs.costs.forecast import A_SCENARIO, A_WORLD, Forecast
from evals.runs.costs.serializers import estimate_input
from evals.runs.evaluations.catalog import as_criterion
from evals.runs.evaluations.config_input import EvaluationInput
from evals.runs.evaluations.live import traffic
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations import simulated_content
from evals.simulation.scenarios import MAX_TURNS
from raiz.agents.models import Agent
from raiz.agents.operations import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidState
from raiz.common.json import Json
from raiz.conversations.models import Origin
from raiz.web.serializers import validated
from raiz.workspaces.providers import agent_role, configured_provider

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
    provider, content, count = (
        configured_provider(agent.workspace_id),
        simulated_content(agent, fields.get("candidate")),
        fields["count"],
    )
    models = {**agent_role(provider, content), "customer": provider.customer, "judge": provider.judge}
    forecast, criteria = Forecast(content, models), tuple(map(as_criterion, fields["criteria"]))
    has_worlds = fields.get("tools") == "simulated"
    scenario = A_SCENARIO.model_copy(update={"world": A_WORLD if has_worlds else None})
    if writes_scenarios:
        forecast.scenarios(count, fields["behavior"], fields.get("test_data", ""), has_worlds)
    basis, alike = like_simulated(agent, content, MAX_TURNS)
    forecast.weight = count / len(alike)
    for transcript in alike:
        forecast.conversation(transcript, scenario)
        forecast.grades(criteria, transcript, Purpose(fields["behavior"], scenario.goal))
    return Estimate.of(forecast, agent, provider, "simulated", count, basis)


def _live(agent: Agent, fields: Json) -> Estimate:
    provider, in_window = configured_provider(agent.workspace_id), traffic(agent, fields["window"])
    forecast, criteria = (
        Forecast(agent.content, {"judge": provider.judge}),
        tuple(map(as_criterion, fields["criteria"])),
    )
    count, measured = in_window[: fields["count"]].count(), newest(in_window)
    for transcript in measured:
        forecast.weight = count / len(measured)
        forecast.grades(criteria, transcript)
    return Estimate.of(forecast, agent, provider, "live", count, "conversations")
