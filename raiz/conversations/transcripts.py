from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from raiz.conversations.models import SAID_COLUMNS, Message, MessageStatus, said_of
from raiz.runtime.transcript import Said


def transcripts(conversation_ids: Iterable[str | None]) -> dict[str | None, list[Said]]:
    """Many conversations in one query. One that no longer exists has an empty transcript."""
    by_conversation: dict[str | None, list[Said]] = defaultdict(list)
    for row in _messages(conversation_ids).values("conversation_id", "status", *SAID_COLUMNS):
        by_conversation[row["conversation_id"]].append(said_of(row))
    return by_conversation


def outlines(conversation_ids: Iterable[str | None]) -> dict[str | None, list[Said]]:
    """Transcripts without their words and times, which are slow to read by the thousand."""
    by_conversation: dict[str | None, list[Said]] = defaultdict(list)
    columns = "conversation_id", "id", "role", "tool_calls", "node_id", "end_node_id", "status"
    for owner, key, role, calls, node, end_node, status in _messages(conversation_ids).values_list(*columns):
        failed = status == MessageStatus.FAILED
        by_conversation[owner].append(Said(role, "", calls, key, node_id=node, end_node_id=end_node, failed=failed))
    return by_conversation


def _messages(conversation_ids: Iterable[str | None]) -> QuerySet[Message]:
    return Message.objects.filter(conversation_id__in=conversation_ids).order_by("conversation_id", "position")
