"""What an evaluation would use, measured on conversations that already exist."""

from evals.checks.conversation_judge import Purpose
from evals.runs.costs.estimate import Estimate, like_simulated, newest
from evals.runs.costs.forecast import A_SCENARIO, A_WORLD, Forecast
from evals.runs.evaluations.catalog import as_criterion
from evals.runs.evaluations.live import traffic
from evals.runs.evaluations.simulated import simulated_content
from evals.simulation.scenarios import MAX_TURNS
from raiz.agents.models import Agent
from raiz.common.json import Json
from raiz.workspaces.providers import agent_role, configured_lineup


def estimate_simulated(
    agent: Agent, config: Json, candidate: Json | None = None, *, writes_scenarios: bool = True
) -> Estimate:
    lineup, content, count = (
        configured_lineup(agent.workspace_id),
        simulated_content(agent, candidate),
        config["count"],
    )
    models = {**agent_role(lineup, content), "customer": lineup.customer, "judge": lineup.judge}
    forecast, criteria = Forecast(content, models), tuple(map(as_criterion, config["criteria"]))
    has_worlds = config.get("tools") == "simulated"
    scenario = A_SCENARIO.model_copy(update={"world": A_WORLD if has_worlds else None})
    if writes_scenarios:
        forecast.scenarios(count, config["behavior"], config.get("testData", ""), has_worlds)
    basis, alike = like_simulated(agent, content, MAX_TURNS)
    forecast.weight = count / len(alike)
    for transcript in alike:
        forecast.conversation(transcript, scenario)
        forecast.grades(criteria, transcript, Purpose(config["behavior"], scenario.goal))
    return Estimate.of(forecast, agent, lineup, "simulated", count, basis)


def estimate_live(agent: Agent, config: Json) -> Estimate:
    lineup, in_window = configured_lineup(agent.workspace_id), traffic(agent, config["window"])
    forecast, criteria = (
        Forecast(agent.content, {"judge": lineup.judge}),
        tuple(map(as_criterion, config["criteria"])),
    )
    count, measured = in_window[: config["count"]].count(), newest(in_window)
    for transcript in measured:
        forecast.weight = count / len(measured)
        forecast.grades(criteria, transcript)
    return Estimate.of(forecast, agent, lineup, "live", count, "conversations")
