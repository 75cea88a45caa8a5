"""Every write of conversations and messages. Callers have checked the scopes, and hold a transaction."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import takewhile

from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.agents.models import Agent, AgentVersion
from raiz.common.access import Actor, Stored
from raiz.common.bulk import insert_many, update_many
from raiz.common.erasure import before_erasing_conversations
from raiz.common.errors import DomainError, InvalidInput
from raiz.common.json import Json
from raiz.conversations import hooks, waiting
from raiz.conversations.models import (
    CloseReason,
    Conversation,
    ConversationStatus,
    Message,
    MessageStatus,
    Role,
    SearchEntry,
)
from raiz.conversations.search.words import searchable

PREVIEW_LENGTH = 140
# What follows from a conversation's messages.
SUMMARY = (
    *("message_count", "last_message_at", "preview", "has_reply", "next_position", "updated_at"),
    *("status", "close_reason", "close_label", "closed_at"),
)


class ExternalIdConflict(DomainError):
    code = "EXTERNAL_ID_CONFLICT"


def store_conversation(agent: Agent, fields: Json, *, missing_time: datetime | None) -> Stored[Conversation]:
    """Create a validated conversation, or grow the one with its externalId. Undated messages get `missing_time`."""
    posted = fields.get("messages", [])
    check_versions(agent.id, posted, "messages")
    conversation, is_new = _get_or_create(agent, fields.get("external_id"))
    extra = posted if is_new else beyond_stored(conversation, posted)
    append(conversation, _apply(conversation, fields, extra, missing_time))
    waiting.follow_messages(conversation, len(extra))
    return Stored(conversation, is_new)


def create_conversations(agent: Agent, batch: Sequence[Json], *, missing_time: datetime | None) -> list[Conversation]:
    """`store_conversation` for many new ones, in a few queries. A known externalId is an IntegrityError."""
    check_versions(agent.id, [message for fields in batch for message in fields["messages"]], "messages")
    created = []
    for fields in batch:
        conversation = Conversation(workspace_id=agent.workspace_id, agent=agent, external_id=fields["external_id"])
        created.append((conversation, _apply(conversation, fields, fields["messages"], missing_time)))
    add_new(created)
    return [conversation for conversation, _messages in created]


def add_new(created: Sequence[tuple[Conversation, list[Message]]]) -> None:
    """Store new conversations with their messages, in a few queries."""
    for conversation, messages in created:
        _number(conversation, messages)
        _summarise(conversation, messages)
    insert_many(Conversation, (conversation for conversation, _messages in created))
    insert_many(Message, (message for _conversation, messages in created for message in messages))
    _save_entries(_entry_of(conversation, (message.text for message in messages)) for conversation, messages in created)
    for conversation, messages in created:
        _announce(conversation, messages)


def replace_messages(changes: Sequence[tuple[Conversation, list[Message], list[Message]]]) -> None:
    """Give many locked conversations other messages, in a few queries.

    Each comes with the messages that it has, and those that it is to have. One that changes is a new object with the
    same id. A conversation in which something was said after it closed is open again.
    """
    stale: list[str] = []
    fresh: list[Message] = []
    summaries, entries = {}, []
    for conversation, old, new in changes:
        kept = sum(1 for _same in takewhile(lambda pair: pair[0] is pair[1], zip(old, new, strict=False)))
        if kept == len(old) == len(new):
            continue
        if gone := {message.id for message in old[kept:]} - {message.id for message in new}:
            _take_back(conversation, conversation.messages.filter(pk__in=gone))
            SearchEntry.objects.filter(conversation=conversation).delete()
        stale += [message.id for message in old[kept:]]
        fresh += new[kept:]
        if conversation.turn_position is None:  # Otherwise a position is reserved, and these go after it.
            conversation.next_position = old[kept - 1].position + 1 if kept else 0
        _number(conversation, new[kept:])
        conversation.message_count, conversation.preview, conversation.has_reply = 0, "", False
        _summarise(conversation, new)
        if conversation.closed_at and conversation.closed_at < (conversation.last_message_at or conversation.closed_at):
            conversation.reopen()
        summaries[conversation.id] = {name: getattr(conversation, name) for name in SUMMARY}
        entries.append(_entry_of(conversation, (message.text for message in new)))
    Message.objects.filter(pk__in=stale).delete()
    insert_many(Message, fresh)
    update_many(Conversation, summaries)
    _save_entries(entries)


def append(conversation: Conversation, messages: Sequence[Message]) -> None:
    """Add messages at the end of a locked or new conversation, and save it."""
    _number(conversation, messages)
    insert(conversation, messages)


def insert(conversation: Conversation, messages: Sequence[Message]) -> None:
    """Store messages that already have their positions, and save the conversation."""
    _summarise(conversation, messages)
    conversation.save(force_insert=conversation._state.adding)
    Message.objects.bulk_create(messages)
    _refresh_entry(conversation)
    _announce(conversation, messages)


def insert_before(conversation: Conversation, message: Message, later: Message | None) -> None:
    """Add a message that arrived late to a locked conversation. No turn may be under way past `later`."""
    message.position = later.position if later else conversation.next_position
    make_room(conversation, message.position)
    insert(conversation, [message])
    _summarise_again(conversation)


def make_room(conversation: Conversation, position: int) -> None:
    for moved in conversation.messages.filter(position__gte=position).reverse():
        Message.objects.filter(pk=moved.pk).update(position=moved.position + 1)
    conversation.next_position += 1


def rewrite(conversation: Conversation, message: Message, text: str) -> None:
    """Its author edited it. To a correction case, that is as if they had taken it back and written another."""
    itself = conversation.messages.filter(pk=message.pk)
    _take_back(conversation, itself)
    itself.update(text=text)
    _announce(conversation, [message])
    _forget_old_words(conversation)


def retract(conversation: Conversation, message: Message) -> None:
    itself = conversation.messages.filter(pk=message.pk)
    _take_back(conversation, itself)
    itself.delete()
    conversation.message_count -= 1
    _forget_old_words(conversation)


def roll_back(conversation: Conversation, earlier: Json) -> None:
    """Give a locked conversation its earlier fields, and delete the messages that came after them."""
    later = conversation.messages.filter(position__gte=earlier.get("next_position", conversation.next_position))
    _take_back(conversation, later)
    later.delete()
    Conversation.objects.filter(pk=conversation.pk).update(**earlier)
    conversation.refresh_from_db()
    SearchEntry.objects.filter(conversation=conversation).delete()  # So that its old words are purged, as erased ones.
    _refresh_entry(conversation)
    waiting.follow_messages(conversation, 0)


def erase(actor: Actor, conversations: QuerySet[Conversation]) -> None:
    """Delete conversations, their cases, and their text wherever a run copied it."""
    before_erasing_conversations(actor, conversations)
    conversations.delete()


def check_versions(agent_id: str, messages: Sequence[Json], field: str) -> None:
    cited = {message["agent_version_id"] for message in messages if message.get("agent_version_id")}
    if cited and AgentVersion.objects.filter(agent_id=agent_id, pk__in=cited).count() < len(cited):
        raise InvalidInput.of(
            field, _("An agentVersionId is not a version of this agent. Correct it, or leave it out.")
        )


def beyond_stored(conversation: Conversation, posted: list[Json]) -> list[Json]:
    stored = list(conversation.messages.values_list("role", "text", "external_id"))
    extra = posted[len(stored) :]
    known_ids = {external_id for _role, _text, external_id in stored if external_id}
    differs = any(
        (role, text) != (new["role"], new["text"]) for (role, text, _id), new in zip(stored, posted, strict=False)
    )
    if differs or any(message.get("external_id") in known_ids for message in extra):
        raise ExternalIdConflict(
            _("A conversation with this externalId has other messages. Send them first, or use another externalId."),
            conversationId=conversation.id,
        )
    return extra


def _get_or_create(agent: Agent, external_id: str | None) -> tuple[Conversation, bool]:
    if external_id is None:
        return Conversation(workspace_id=agent.workspace_id, agent=agent), True
    locked = Conversation.objects.select_for_update(no_key=True)
    return locked.get_or_create(agent=agent, external_id=external_id, defaults={"workspace_id": agent.workspace_id})


def _apply(conversation: Conversation, fields: Json, extra: list[Json], missing_time: datetime | None) -> list[Message]:
    """Set what was posted on the conversation, and return its extra messages, not yet stored."""
    time = fields.get("closed_at") or missing_time
    messages = Message.many(
        [
            {**message, "conversation_id": conversation.id, "sent_at": message.get("sent_at") or time}
            for message in extra
        ]
    )
    conversation.channel = fields.get("channel", conversation.channel)
    conversation.contact |= fields.get("contact", {})
    conversation.metadata |= fields.get("metadata", {})
    conversation.escalated |= fields.get("escalated", False)
    conversation.handed_off |= fields.get("handed_off", False)
    if fields.get("status") == ConversationStatus.CLOSED:
        last_sent = next((message.sent_at for message in reversed(messages) if message.sent_at), None)
        known_time = last_sent or conversation.closed_at or conversation.last_message_at
        conversation.close(
            fields.get("close_reason") or conversation.close_reason or CloseReason.UNKNOWN,
            fields.get("close_label") or conversation.close_label,
            fields.get("closed_at") or known_time or missing_time,
        )
    return messages


def _number(conversation: Conversation, messages: Sequence[Message]) -> None:
    for position, message in enumerate(messages, conversation.next_position):
        message.position = position
    conversation.next_position += len(messages)


def _summarise(conversation: Conversation, messages: Sequence[Message]) -> None:
    conversation.message_count += len(messages)
    conversation.updated_at = timezone.now()
    for message in messages:
        if message.conversation_id != conversation.id:
            message.conversation = conversation
        conversation.last_message_at = message.sent_at or conversation.last_message_at
    said = [message for message in messages if message.status == MessageStatus.COMPLETED]
    last_text = next((message.text for message in reversed(said) if message.text), conversation.preview)
    conversation.preview = last_text[:PREVIEW_LENGTH]
    conversation.has_reply |= any(message.role == Role.AGENT for message in said)


def _summarise_again(conversation: Conversation) -> None:
    """After a change that was not at its end."""
    said = conversation.messages.filter(status=MessageStatus.COMPLETED).exclude(text="").last()
    conversation.preview = said.text[:PREVIEW_LENGTH] if said else ""
    conversation.last_message_at = conversation.messages.aggregate(last=Max("sent_at"))["last"]
    conversation.updated_at = timezone.now()
    conversation.save()


def _forget_old_words(conversation: Conversation) -> None:
    _summarise_again(conversation)
    SearchEntry.objects.filter(conversation=conversation).delete()
    _refresh_entry(conversation)


def _announce(conversation: Conversation, messages: Sequence[Message]) -> None:
    if by_team := [message for message in messages if message.role == Role.TEAM]:
        for hook in hooks.after_team_wrote:
            hook(conversation, by_team)


def _take_back(conversation: Conversation, messages: QuerySet[Message]) -> None:
    for hook in hooks.before_taking_back:
        hook(conversation, messages)


def _entry_of(conversation: Conversation, texts: Iterable[str]) -> SearchEntry:
    name, phone = (conversation.contact.get(detail) or "" for detail in ("name", "phone"))
    words = searchable(name, phone, conversation.external_id or "", texts)
    return SearchEntry(conversation_id=conversation.id, words=words)


def _save_entries(entries: Iterable[SearchEntry]) -> None:
    SearchEntry.objects.bulk_create(
        entries, update_conflicts=True, unique_fields=["conversation"], update_fields=["words"]
    )


def _refresh_entry(conversation: Conversation) -> None:
    _save_entries([_entry_of(conversation, conversation.messages.values_list("text", flat=True))])
