from collections import defaultdict
from collections.abc import Iterable

from raiz.conversations.models import Message, MessageStatus
from raiz.runtime.transcript import Said

COLUMNS = ("role", "text", "tool_calls", "id", "sent_at", "latency_ms", "node_id", "end_node_id", "agent_version_id")


def transcripts(conversation_ids: Iterable[str | None]) -> dict[str | None, list[Said]]:
    """Many conversations in one query. One that no longer exists has an empty transcript."""
    messages = Message.objects.filter(conversation_id__in=conversation_ids).order_by("conversation_id", "position")
    by_conversation: dict[str | None, list[Said]] = defaultdict(list)
    for row in messages.values("conversation_id", "status", *COLUMNS):
        said = Said(**{column: row[column] for column in COLUMNS}, failed=row["status"] == MessageStatus.FAILED)
        by_conversation[row["conversation_id"]].append(said)
    return by_conversation
