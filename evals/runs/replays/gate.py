from evals.runs.engine.models import Status
from evals.runs.replays.coverage import Coverage, runs_of
from evals.runs.replays.models import Replay
from raiz.agents.models import Agent
from raiz.runtime.content import Content


def refusal(agent: Agent, content: Content, run_id: str | None) -> str | None:
    """Why that run does not let this content go live, or None when it does."""
    if run_id is None:
        return "missing_run"
    run = Replay.objects.filter(agent=agent, pk=run_id).first()
    if run is None:
        return "unknown_run"
    if run.status != Status.COMPLETED:
        return "not_completed"
    if not runs_of(agent, content).filter(pk=run_id).exists():
        return "different_content"
    if not run.has_passed:
        return "not_all_passed"
    if agent.settings["evalGateStrict"] and Coverage(agent, content).missing_case_ids:
        return "incomplete_coverage"
    return None
