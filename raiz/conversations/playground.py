"""The test chat: a conversation with the draft, which never counts as traffic."""

from raiz.agents.operations import find_agent
from raiz.agents.problems import require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.conversations.models import Conversation, Origin
from raiz.workspaces.providers import configured_provider


@needs(Scope.WRITE_AGENTS, Scope.WRITE_CONVERSATIONS)
def start_test_chat(actor: Actor, agent_id: str) -> Conversation:
    """Start a conversation that the draft answers, through `addMessage` and `reply`."""
    agent = find_agent(actor, agent_id)
    require_valid_flow(agent.draft.content)
    configured_provider(agent.workspace_id)
    return agent.conversations.create(workspace=actor.workspace, origin=Origin.PLAYGROUND)
