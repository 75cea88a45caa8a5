"""What an export says of each result: a record as in the API, with its conversation, and that record as cells."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from raiz.common.json import Json
from raiz.runtime.transcript import Said

# Whatever is not named here is masked, so a field that is added later cannot leak.
NEVER_PERSONAL = frozenset(
    {
        *("id", "conversationId", "caseId", "agentVersionIds", "evidence", "nodeId", "sentAt", "latencyMs"),
        *("key", "personality", "role", "status", "verdict", "closeReason", "errorCode", "releases"),
        *("model", "reasoningEffort"),
    }
)
YES_OR_NO = {True: _("Yes"), False: _("No")}
SPEAKERS = {"contact": _("Contact"), "agent": _("Agent"), "team": _("Team")}
LAST_COLUMNS = {"errorCode": _("Error code"), "errorMessage": _("Error"), "erased": _("Erased conversation")}


class Table(ABC):
    columns: Mapping[str, StrOrPromise]  # Each one's name in the API, and its heading in the browser.
    browser_columns: ClassVar[Mapping[str, StrOrPromise]] = {}  # The API's file keeps the columns that it has.
    results: QuerySet[Any]  # In the order of the file.
    own_lists: ClassVar[tuple[str, ...]]  # Fields whose entries are shaped by Raíz, and not by a tool or a person.

    @abstractmethod
    def record(self, result: Any, transcript: Sequence[Said]) -> Json: ...

    @abstractmethod
    def cells(self, record: Json) -> Json: ...

    @abstractmethod
    def words(self, record: Json) -> Json:
        """The cells that hold codes, as the screens say them."""

    def readable_cells(self, record: Json) -> Json:
        cells = self.cells(record) | self.words(record)
        return {name: str(YES_OR_NO[cell]) if isinstance(cell, bool) else cell for name, cell in cells.items()}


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


def chat_cell(messages: list[Json], *, readable: bool = False) -> str:
    read = (one for one in messages if one["text"] and not one["failed"])
    return "\n".join(f"{SPEAKERS[one['role']] if readable else one['role']}: {one['text']}" for one in read)
