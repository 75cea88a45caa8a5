"""Keeps each conversation's search entry in step with it. The database indexes the entries."""

from collections.abc import Iterable

from raiz.conversations.models import Conversation, SearchEntry
from raiz.conversations.search.words import searchable


def entry_of(conversation: Conversation, texts: Iterable[str]) -> SearchEntry:
    name, phone = (conversation.contact.get(detail) or "" for detail in ("name", "phone"))
    words = searchable(name, phone, conversation.external_id or "", texts)
    return SearchEntry(conversation_id=conversation.id, words=words)


def save_entries(entries: Iterable[SearchEntry]) -> None:
    SearchEntry.objects.bulk_create(
        entries, update_conflicts=True, unique_fields=["conversation"], update_fields=["words"]
    )


def refresh_entry(conversation: Conversation) -> None:
    save_entries([entry_of(conversation, conversation.messages.values_list("text", flat=True))])
