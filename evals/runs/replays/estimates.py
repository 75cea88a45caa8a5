"""What a replay would use, measured on its cases."""

from collections.abc import Sequence
from functools import cache

from evals.cases.inputs import inputs_of
from evals.cases.models import Case
from evals.checks.check import Conduct
from evals.checks.replay_judge import Expected
from evals.runs.costs.estimate import Estimate, like_simulated
from evals.runs.costs.forecast import RULING, Forecast
from evals.runs.costs.serializers import estimate_input
from evals.runs.costs.sizes import METER
from evals.runs.replays.attempts import scenario_judge
from evals.runs.replays.operations import chosen_cases, models_to_replay
from evals.runs.replays.proposal import write_proposal
from evals.runs.replays.serializers import ReplayInput
from evals.simulation.scenarios import Scenario
from raiz.agents.models import Agent
from raiz.agents.operations import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.json import Json
from raiz.runtime.transcript import Reply, Said
from raiz.web.serializers import validated
from raiz.workspaces.providers import provider_of

PROPOSAL_TOKENS = 200
A_REPLY = Said("agent", "x" * 200)  # Stands for the reply to a written case, which has no original to go by.

ReplayEstimateInput = estimate_input(ReplayInput)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_replay(actor: Actor, data: object) -> Estimate:
    """The calls, tokens and money that this replay or proposal would take."""
    fields = validated(ReplayEstimateInput, data)
    agent = find_agent(actor, fields["agent_id"])
    return estimate_cases(agent, fields, chosen_cases(agent.cases.all(), fields))


def estimate_cases(agent: Agent, fields: Json, cases: Sequence[Case], count: int | None = None) -> Estimate:
    """`count` is how many there are, when `cases` are only some."""
    provider, content = provider_of(agent.workspace_id), agent.content.replacing(fields.get("candidate", {}))
    forecast = Forecast(content, models_to_replay(agent, content, cases, fields))
    measured = [(case, given) for case, given in zip(cases, inputs_of(cases), strict=True) if given]
    count = count or len(cases)
    typical = cache(lambda max_turns: _typical(like_simulated(agent, content, max_turns)[1]))
    for case, given in measured:
        like = given.original or Reply([*given.history, A_REPLY], len(given.history), [A_REPLY])
        conduct = Conduct.of_reply(like, content)
        standard = Expected(case.expectation, case.preferred_response, conduct)
        if case.id == fields.get("feedback_case_id"):
            forecast.weight = 1
            forecast.add("judge", write_proposal(METER, "", content, given, standard, {}), PROPOSAL_TOKENS)
        forecast.weight = fields["repeats"] * count / len(measured)
        if given.scenario:
            scenario = Scenario.model_validate(given.scenario)
            _scenario(forecast, case, scenario, typical(scenario.max_turns))
        else:
            forecast.reply(like)
            if case.needs_judge:
                forecast.ruling(standard, conduct)
    return Estimate.of(forecast, agent, provider, "replay", count, "cases")


def _scenario(forecast: Forecast, case: Case, scenario: Scenario, like: list[Said]) -> None:
    forecast.conversation(like, scenario, case.tool_results)
    if case.needs_judge:
        forecast.add(
            "judge", scenario_judge(METER, "", scenario, case).rule(Conduct(forecast.content, like)), 2 * RULING
        )


def _typical(conversations: list[list[Said]]) -> list[Said]:
    """The one of middle length. Measuring every scenario on all of them would take too long for a form to wait."""
    return sorted(conversations, key=len)[len(conversations) // 2]
