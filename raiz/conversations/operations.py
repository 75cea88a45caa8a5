from datetime import UTC, datetime

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.agents.models import Agent
from raiz.common.access import Actor, Scope, Stored, needs
from raiz.common.errors import InvalidState
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.conversations import store, waiting
from raiz.conversations.models import LAST_ACTIVITY, CloseReason, Conversation, Message, Origin, Status
from raiz.conversations.search.finding import search
from raiz.conversations.serializers import CloseInput, ConversationInput, ConversationQuery, MessageInput
from raiz.web.paging import Page, filters, paged
from raiz.web.serializers import validated

NEEDS_TEAM = Q(status=Status.OPEN) & (Q(escalated=True) | Q(handed_off=True) | Q(waiting_since__isnull=False))
# The team's queue: contacts who are waiting, and conversations that the agent flagged and goes on answering.
IN_QUEUE = Q(status=Status.OPEN) & (Q(waiting_since__isnull=False) | Q(escalated=True, handed_off=False))
AFTER_EVERY_WAIT = datetime(9999, 1, 1, tzinfo=UTC)


def conversations_of(actor: Actor) -> QuerySet[Conversation]:
    return Conversation.objects.filter(workspace=actor.workspace)


def lock_conversation(actor: Actor, conversation_id: str) -> Conversation:
    return found(conversations_of(actor).select_for_update(no_key=True), conversation_id)


def require_open(conversation: Conversation) -> None:
    if not conversation.is_open:
        raise InvalidState(_("This conversation is closed. Start a new one."))


@needs(Scope.WRITE_CONVERSATIONS)
def create_conversation(actor: Actor, data: object) -> Stored[Conversation]:
    """A known `externalId` answers 200: new messages are added, and a closing is applied."""
    fields = validated(ConversationInput, data)
    with transaction.atomic():
        agent = found(Agent.objects.filter(workspace=actor.workspace), fields["agent_id"])
        return store.store_conversation(agent, fields, missing_time=timezone.now())


@needs(Scope.READ_CONVERSATIONS)
def list_conversations(actor: Actor, data: object) -> Page[Conversation]:
    """Each word of `q` must begin a word of the messages, the contact or the externalId, whatever its accents."""
    query = validated(ConversationQuery, data)
    text = query.pop("q", "").strip()
    needs_team = {None: Q(), True: NEEDS_TEAM, False: ~NEEDS_TEAM}[query.pop("needs_team", None)]
    # One owner only: given both, SQLite may walk the whole workspace for the rows of a small agent.
    owner = {"agent__workspace" if "agent_id" in query else "workspace": actor.workspace}
    rows = Conversation.objects.filter(needs_team, **owner, **filters(query))
    return search(rows, text, query) if text else paged(rows, query)


@needs(Scope.READ_CONVERSATIONS)
def list_inbox(actor: Actor, query: Json, *, in_queue: bool | None = None) -> Page[Conversation]:
    """An agent's conversations as the browser lists them: the queue by longest wait, and any others by last message."""
    narrowed = {name: value for name, value in filters(query).items() if name != "q"}
    part = {None: Q(), True: IN_QUEUE, False: ~IN_QUEUE}[in_queue]
    rank = Coalesce("waiting_since", Value(AFTER_EVERY_WAIT)) if in_queue else LAST_ACTIVITY
    rows = Conversation.objects.filter(part, agent__workspace=actor.workspace, **narrowed).annotate(rank=rank)
    order, text = ("rank", "id") if in_queue else ("-rank", "-id"), query.get("q", "").strip()
    return search(rows, text, query, order) if text else paged(rows, query, order)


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
    rows = agent.conversations.filter(origin=Origin.LIVE, status=Status.OPEN)
    counts = rows.aggregate(open=Count("id"), waiting=Count("id", filter=IN_QUEUE), messages=Sum("message_count"))
    return counts | {"revision": "-".join(map(str, counts.values()))}


@needs(Scope.READ_CONVERSATIONS)
def get_conversation(actor: Actor, conversation_id: str) -> Conversation:
    return found(conversations_of(actor).prefetch_related("messages"), conversation_id)


@needs(Scope.WRITE_CONVERSATIONS)
def add_message(actor: Actor, conversation_id: str, data: object) -> Stored[Message]:
    """A known `externalId` answers 200, and changes nothing."""
    fields = validated(MessageInput, data)
    with transaction.atomic():
        conversation = lock_conversation(actor, conversation_id)
        if (known_id := fields.get("external_id")) and (
            known := conversation.messages.filter(external_id=known_id).first()
        ):
            return Stored(known, is_new=False)
        require_open(conversation)
        store.check_versions(conversation.agent_id, [fields], "agentVersionId")
        message = Message(**fields | {"sent_at": fields.get("sent_at") or timezone.now()})
        store.append(conversation, [message])
        waiting.follow_messages(conversation, 1)
    return Stored(message, is_new=True)


@needs(Scope.WRITE_CONVERSATIONS)
def close_conversation(actor: Actor, conversation_id: str, data: object) -> Conversation:
    fields = validated(CloseInput, data)
    with transaction.atomic():
        conversation = lock_conversation(actor, conversation_id)
        require_open(conversation)
        conversation.close(fields.get("close_reason") or CloseReason.UNKNOWN, fields.get("close_label"), timezone.now())
        conversation.save()
    return conversation


@needs(Scope.WRITE_CONVERSATIONS)
def delete_conversation(actor: Actor, conversation_id: str) -> None:
    """Erases the conversation, its cases, and its text in any result. A kept case needs raiz:agents:write too."""
    with transaction.atomic():
        store.erase(actor, Conversation.objects.filter(pk=lock_conversation(actor, conversation_id).pk))
