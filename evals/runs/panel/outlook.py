"""What someone should know before they start a run."""

from functools import cached_property

from evals.cases.models import Case
from evals.cases.models import Status as CaseStatus
from evals.runs.evaluations.catalog import WINDOW_NAMES
from evals.runs.evaluations.live import traffic
from raiz.agents.labels import MODELS
from raiz.agents.models import Agent
from raiz.agents.operations import get_agent
from raiz.agents.problems import flow_problems
from raiz.common.access import Actor, Scope, needs
from raiz.common.json import Json
from raiz.runtime.content import Tool
from raiz.workspaces.providers import provider_of

OFFERED_CASES = 200


class Outlook:
    def __init__(self, agent: Agent) -> None:
        self.agent, self.draft = agent, agent.draft.content
        self.provider = provider_of(agent.workspace_id)

    @property
    def has_changes(self) -> bool:
        return self.draft.sha256 != self.agent.content.sha256

    @property
    def has_problems(self) -> bool:
        return bool(flow_problems(self.draft))

    @property
    def called_tools(self) -> list[Tool]:
        """Those whose requests a simulation really sends."""
        return [tool for tool in self.draft.integration_skills if tool.request and tool.in_simulation == "call"]

    @property
    def same_model(self) -> Json | None:
        """The model behind both names, when the draft changes only the name."""
        live, draft = self.agent.content.model, self.draft.model
        meant = self.provider.resolve(draft)
        if draft == live or meant != self.provider.resolve(live):
            return None
        return {"live": MODELS.get(live, live), "draft": MODELS.get(draft, draft), "meant": meant}

    @cached_property
    def windows(self) -> list[tuple[str, str, int]]:
        return [(key, str(name), traffic(self.agent, key).count()) for key, name in WINDOW_NAMES.items()]

    @cached_property
    def kept_cases(self) -> list[Case]:
        kept = self.agent.cases.filter(status=CaseStatus.KEPT).select_related("conversation")
        return list(kept.order_by("-id")[:OFFERED_CASES])


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def get_outlook(actor: Actor, agent_id: str) -> Outlook:
    return Outlook(get_agent(actor, agent_id))
