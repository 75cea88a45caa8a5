from datetime import UTC, datetime
from typing import Required, TypedDict, Unpack

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.agents.models import Agent
from raiz.agents.operations.agents import find_agent
from raiz.agents.problems import require_valid_flow
from raiz.common.access import Actor, Scope, Stored, needs
from raiz.common.errors import InvalidState
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.conversations import store, waiting
from raiz.conversations.models import (
    LAST_ACTIVITY,
    CloseReason,
    Conversation,
    ConversationStatus,
    Message,
    Origin,
    Role,
)
from raiz.conversations.search.finding import search
from raiz.runtime.transcript import ToolCall
from raiz.web.paging import Page, Paging, filters, paged
from raiz.workspaces.providers import provider_for

NEEDS_TEAM = Q(status=ConversationStatus.OPEN) & (
    Q(escalated=True) | Q(handed_off=True) | Q(waiting_since__isnull=False)
)
# The team's queue: contacts who are waiting, and conversations that the agent flagged and goes on answering.
IN_QUEUE = Q(status=ConversationStatus.OPEN) & (Q(waiting_since__isnull=False) | Q(escalated=True, handed_off=False))
AFTER_EVERY_WAIT = datetime(9999, 1, 1, tzinfo=UTC)


class PostedMessage(TypedDict, total=False):
    role: Required[str]
    text: Required[str]
    sent_at: datetime | None
    external_id: str | None
    status: str
    tool_calls: list[ToolCall]
    latency_ms: int | None
    node_id: str | None
    end_node_id: str | None
    agent_version_id: str | None
    release: str | None


class PostedConversation(TypedDict, total=False):
    external_id: str | None
    channel: str
    contact: Json
    metadata: Json
    messages: list[PostedMessage]
    status: str
    close_reason: str | None
    close_label: str | None
    closed_at: datetime | None
    escalated: bool
    handed_off: bool


class Narrowing(Paging, total=False):
    agent_id: str
    status: str
    origin: str
    close_reason: str
    external_id: str


def conversations_of(actor: Actor) -> QuerySet[Conversation]:
    return Conversation.objects.filter(workspace=actor.workspace)


def lock_conversation(actor: Actor, conversation_id: str) -> Conversation:
    return found(conversations_of(actor).select_for_update(no_key=True), conversation_id)


def require_open(conversation: Conversation) -> None:
    if not conversation.is_open:
        raise InvalidState(_("This conversation is closed. Start a new one."))


@needs(Scope.WRITE_CONVERSATIONS)
def create_conversation(actor: Actor, *, agent_id: str, **fields: Unpack[PostedConversation]) -> Stored[Conversation]:
    """A known `externalId` answers 200: new messages are added, and a closing is applied."""
    with transaction.atomic():
        agent = found(Agent.objects.filter(workspace=actor.workspace), agent_id)
        return store.store_conversation(agent, dict(fields), missing_time=timezone.now())


@needs(Scope.READ_CONVERSATIONS)
def list_conversations(
    actor: Actor, *, q: str = "", needs_team: bool | None = None, **query: Unpack[Narrowing]
) -> Page[Conversation]:
    """Each word of `q` must begin a word of the messages, the contact or the externalId, whatever its accents."""
    part = {None: Q(), True: NEEDS_TEAM, False: ~NEEDS_TEAM}[needs_team]
    # One owner only: given both, SQLite may walk the whole workspace for the rows of a small agent.
    owner = {"agent__workspace" if "agent_id" in query else "workspace": actor.workspace}
    rows = Conversation.objects.filter(part, **owner, **{"origin": Origin.LIVE, **filters(dict(query))})
    return search(rows, q.strip(), dict(query)) if q.strip() else paged(rows, query)


@needs(Scope.READ_CONVERSATIONS)
def list_inbox(
    actor: Actor, *, q: str = "", in_queue: bool | None = None, **query: Unpack[Narrowing]
) -> Page[Conversation]:
    """An agent's conversations as the browser lists them: the queue by longest wait, and any others by last message."""
    part = {None: Q(), True: IN_QUEUE, False: ~IN_QUEUE}[in_queue]
    rank = Coalesce("waiting_since", Value(AFTER_EVERY_WAIT)) if in_queue else LAST_ACTIVITY
    rows = Conversation.objects.filter(part, agent__workspace=actor.workspace, **filters(dict(query)))
    ranked, order = rows.annotate(rank=rank), ("rank", "id") if in_queue else ("-rank", "-id")
    return search(ranked, q.strip(), dict(query), order) if q.strip() else paged(ranked, query, order)


@needs(Scope.READ_CONVERSATIONS)
def list_queues(actor: Actor) -> list[Json]:
    """Each `agent` whose queue is not empty, with its `name`, its `count`, and `since` when its longest wait runs."""
    # Asked agent by agent, the database reads only the open conversations.
    agents = Agent.objects.filter(workspace=actor.workspace).values("pk")
    return waiting.by_agent(Conversation.objects.filter(IN_QUEUE, agent__in=agents, origin=Origin.LIVE))


@needs(Scope.READ_CONVERSATIONS)
def count_queue(actor: Actor) -> int:
    return sum(queue["count"] for queue in list_queues(actor))


@needs(Scope.READ_CONVERSATIONS)
def open_traffic(actor: Actor, agent_id: str) -> Json:
    """How many real conversations are `open` and `waiting` for the team, and a `revision` that changes with them."""
    agent = found(Agent.objects.filter(workspace=actor.workspace), agent_id)
    rows = agent.conversations.filter(origin=Origin.LIVE, status=ConversationStatus.OPEN)
    counts = rows.aggregate(open=Count("id"), waiting=Count("id", filter=IN_QUEUE), messages=Sum("message_count"))
    return counts | {"revision": "-".join(map(str, counts.values()))}


@needs(Scope.READ_CONVERSATIONS)
def get_conversation(actor: Actor, conversation_id: str) -> Conversation:
    return found(conversations_of(actor).prefetch_related("messages"), conversation_id)


@needs(Scope.WRITE_CONVERSATIONS)
def add_message(actor: Actor, conversation_id: str, **fields: Unpack[PostedMessage]) -> Stored[Message]:
    """A known `externalId` answers 200, and changes nothing."""
    with transaction.atomic():
        conversation = lock_conversation(actor, conversation_id)
        if (known_id := fields.get("external_id")) and (
            known := conversation.messages.filter(external_id=known_id).first()
        ):
            return Stored(known, is_new=False)
        require_open(conversation)
        store.check_versions(conversation.agent_id, [dict(fields)], "agentVersionId")
        message = Message(**{**fields, "sent_at": fields.get("sent_at") or timezone.now()})
        store.append(conversation, [message])
        waiting.follow_messages(conversation, 1)
    return Stored(message, is_new=True)


@needs(Scope.WRITE_CONVERSATIONS)
def close_conversation(
    actor: Actor, conversation_id: str, *, close_reason: str | None = None, close_label: str | None = None
) -> Conversation:
    with transaction.atomic():
        conversation = lock_conversation(actor, conversation_id)
        require_open(conversation)
        conversation.close(close_reason or CloseReason.UNKNOWN, close_label, timezone.now())
        conversation.save()
    return conversation


@needs(Scope.WRITE_CONVERSATIONS)
def delete_conversation(actor: Actor, conversation_id: str) -> None:
    """Erases the conversation, its cases, and its text in any result. A kept case needs raiz:agents:write too."""
    with transaction.atomic():
        store.erase(actor, Conversation.objects.filter(pk=lock_conversation(actor, conversation_id).pk))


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
    """Write as the contact. With no `chat_id` this starts a chat."""
    with transaction.atomic():
        chat = find_test_chat(actor, agent_id, chat_id) if chat_id else start_test_chat(actor, agent_id)
        add_message(actor, chat.id, role=Role.CONTACT, text=text)
    return chat
