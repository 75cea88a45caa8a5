"""What the home page says of a workspace."""

from dataclasses import dataclass
from typing import Unpack

from django.db.models import Count

from raiz.agents.models import Agent
from raiz.agents.operations.agents import agents_of
from raiz.common.access import Actor, Scope, needs
from raiz.conversations.models import Conversation, Origin
from raiz.conversations.operations.conversations import list_queues
from raiz.web.paging import Page, Paging, paged
from raiz.workspaces.providers import lineup_of


@dataclass(frozen=True)
class AgentSummary:
    agent: Agent
    conversations: int
    in_queue: int


@dataclass(frozen=True)
class FirstSteps:
    has_model: bool
    has_agent: bool
    has_conversations: bool

    @property
    def done(self) -> int:
        return self.has_model + self.has_agent + self.has_conversations


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def summarize_agents(actor: Actor, **paging: Unpack[Paging]) -> Page[AgentSummary]:
    agents = paged(agents_of(actor).select_related("draft"), paging)
    traffic = Conversation.objects.filter(agent__in=agents.rows, origin=Origin.LIVE)
    counts = dict(traffic.values_list("agent").annotate(Count("id")))
    queues = {queue["agent"]: queue["count"] for queue in list_queues(actor)}
    summaries = [AgentSummary(agent, counts.get(agent.id, 0), queues.get(agent.id, 0)) for agent in agents.rows]
    return Page(summaries, agents.next_cursor)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def first_steps(actor: Actor) -> FirstSteps:
    return FirstSteps(
        has_model=lineup_of(actor.workspace.id).is_configured,
        has_agent=actor.workspace.agents.exists(),
        has_conversations=actor.workspace.conversations.filter(origin=Origin.LIVE).exists(),
    )
