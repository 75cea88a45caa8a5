"""What an export says of each result: a record as in the API, with its conversation, and that record as cells."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from django.db.models import QuerySet

from raiz.common.json import Json
from raiz.runtime.transcript import Said

# Whatever is not named here is masked, so a field that is added later cannot leak.
NEVER_PERSONAL = frozenset(
    {
        *("id", "conversationId", "caseId", "agentVersionIds", "evidence", "nodeId", "sentAt", "latencyMs"),
        *("key", "personality", "role", "status", "verdict", "closeReason", "errorCode"),
    }
)


class Table(ABC):
    columns: Sequence[str]
    results: QuerySet[Any]  # In the order of the file.
    own_lists: ClassVar[tuple[str, ...]]  # Fields whose entries are shaped by Raíz, and not by a tool or a person.

    @abstractmethod
    def record(self, result: Any, transcript: Sequence[Said]) -> Json: ...

    @abstractmethod
    def cells(self, record: Json) -> Json: ...


def message_record(said: Said) -> Json:
    return {
        "id": said.id,
        "role": said.role,
        "text": said.text,
        "toolCalls": list(said.tool_calls),
        "sentAt": said.sent_at and said.sent_at.isoformat(),
        "latencyMs": said.latency_ms,
        "nodeId": said.node_id,
        "failed": said.failed,
    }


def chat_cell(messages: list[Json]) -> str:
    return "\n".join(f"{one['role']}: {one['text']}" for one in messages if one["text"] and not one["failed"])
