from collections import defaultdict
from collections.abc import Iterable

from raiz.conversations.models import SAID_COLUMNS, Message, said_of
from raiz.runtime.transcript import Said


def transcripts(conversation_ids: Iterable[str | None]) -> dict[str | None, list[Said]]:
    """Many conversations in one query. One that no longer exists has an empty transcript."""
    messages = Message.objects.filter(conversation_id__in=conversation_ids).order_by("conversation_id", "position")
    by_conversation: dict[str | None, list[Said]] = defaultdict(list)
    for row in messages.values("conversation_id", "status", *SAID_COLUMNS):
        by_conversation[row["conversation_id"]].append(said_of(row))
    return by_conversation
