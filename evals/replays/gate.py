from evals.engine.models import Status
from evals.replays.models import Replay
from raiz.agents.models import Agent
from raiz.runtime.content import Content
from raiz.workspaces.providers import provider_of


def refusal(agent: Agent, content: Content, run_id: str | None) -> str | None:
    """Why that run does not let this content go live, or None when it does."""
    if run_id is None:
        return "missing_run"
    run = Replay.objects.filter(agent=agent, pk=run_id).first()
    if run is None:
        return "unknown_run"
    if run.status != Status.COMPLETED:
        return "not_completed"
    model_now = provider_of(agent.workspace_id).resolve(content.model)
    if not run.stored or run.stored.sha256 != content.sha256 or run.model_names["agent"] != model_now:
        return "different_content"
    return None if run.summary["passed"] == run.total else "not_all_passed"
