"""The test chat: a conversation with the draft, which never counts as traffic."""

from django.db import transaction

from raiz.agents.operations import find_agent
from raiz.agents.problems import require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.lookups import found
from raiz.conversations.models import Conversation, Origin, Role
from raiz.conversations.operations import add_message
from raiz.workspaces.providers import provider_for


@needs(Scope.WRITE_AGENTS, Scope.WRITE_CONVERSATIONS)
def start_test_chat(actor: Actor, agent_id: str) -> Conversation:
    """Start a conversation that the draft answers, through `addMessage` and `reply`."""
    agent = find_agent(actor, agent_id)
    require_valid_flow(agent.draft.content)
    provider_for(agent.workspace_id, agent.draft.content)
    return agent.conversations.create(workspace=actor.workspace, origin=Origin.PLAYGROUND)


@needs(Scope.READ_CONVERSATIONS)
def find_test_chat(actor: Actor, agent_id: str, chat_id: str) -> Conversation:
    return found(find_agent(actor, agent_id).conversations.filter(origin=Origin.PLAYGROUND), chat_id)


@needs(Scope.WRITE_AGENTS, Scope.WRITE_CONVERSATIONS)
def say_in_test_chat(actor: Actor, agent_id: str, chat_id: str, text: str) -> Conversation:
    """Write as the contact. With no `chat_id` this starts a chat, unless the message is refused."""
    with transaction.atomic():
        chat = find_test_chat(actor, agent_id, chat_id) if chat_id else start_test_chat(actor, agent_id)
        add_message(actor, chat.id, {"role": Role.CONTACT, "text": text})
    return chat
