"""What a replay would use, measured on its cases."""

from collections.abc import Sequence
from functools import cache

from evals.cases.inputs import inputs_of
from evals.cases.models import Case
from evals.checks.check import Conduct
from evals.checks.replay_judge import Expected
from evals.runs.costs.estimate import Estimate, like_simulated
from evals.runs.costs.forecast import RULING, Forecast
from evals.runs.costs.sizes import METER
from evals.runs.replays.attempts import models_to_replay, scenario_judge
from evals.runs.replays.proposal import write_proposal
from evals.simulation.scenarios import Scenario
from raiz.agents.models import Agent
from raiz.common.json import Json
from raiz.runtime.transcript import Reply, Said
from raiz.workspaces.providers import lineup_of

PROPOSAL_TOKENS = 200
A_REPLY = Said("agent", "x" * 200)  # Stands for the reply to a written case, which has no original to go by.


def estimate_cases(
    agent: Agent,
    cases: Sequence[Case],
    candidate: Json,
    repeats: int,
    *,
    count: int | None = None,
    feedback_case_id: str | None = None,
) -> Estimate:
    """`count` is how many there are, when `cases` are only some."""
    lineup, content = lineup_of(agent.workspace_id), agent.content.replacing(candidate)
    forecast = Forecast(content, models_to_replay(agent, content, cases, proposes=bool(feedback_case_id)))
    measured = [(case, given) for case, given in zip(cases, inputs_of(cases), strict=True) if given]
    count = count or len(cases)
    typical = cache(lambda max_turns: _typical(like_simulated(agent, content, max_turns)[1]))
    for case, given in measured:
        like = given.original or Reply([*given.history, A_REPLY], len(given.history), [A_REPLY])
        conduct = Conduct.of_reply(like, content)
        standard = Expected(case.expectation, case.preferred_response, conduct)
        if case.id == feedback_case_id:
            forecast.weight = 1
            forecast.add("judge", write_proposal(METER, "", content, given, standard, {}), PROPOSAL_TOKENS)
        forecast.weight = repeats * count / len(measured)
        if given.scenario:
            scenario = Scenario.model_validate(given.scenario)
            _scenario(forecast, case, scenario, typical(scenario.max_turns))
        else:
            forecast.reply(like)
            if case.needs_judge:
                forecast.ruling(standard, conduct)
    return Estimate.of(forecast, agent, lineup, "replay", count, "cases")


def _scenario(forecast: Forecast, case: Case, scenario: Scenario, like: list[Said]) -> None:
    forecast.conversation(like, scenario, case.tool_results)
    if case.needs_judge:
        forecast.add(
            "judge", scenario_judge(METER, "", scenario, case).rule(Conduct(forecast.content, like)), 2 * RULING
        )


def _typical(conversations: list[list[Said]]) -> list[Said]:
    """The one of middle length. Measuring every scenario on all of them would take too long for a form to wait."""
    return sorted(conversations, key=len)[len(conversations) // 2]
