"""What an export says of each result: a record as in the API, with its conversation, and that record as cells."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from django.db.models import QuerySet

from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.serializers import EvaluationResultOutput
from evals.runs.replays.models import Replay, ReplayResult
from evals.runs.replays.serializers import ReplayResultOutput
from raiz.common.json import Json
from raiz.runtime.transcript import Said, reply_with

FINDING_PARTS = ("status", "score", "reason")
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


class EvaluationTable(Table):
    own_lists = ("transcript", "criteria")

    def __init__(self, run: Evaluation) -> None:
        self.results, self._shape = run.finished_results.order_by("rank", "id"), EvaluationResultOutput()
        self.columns = [
            *("id", "conversationId", "score", "closeReason", "closeLabel", "personality", "goal"),
            *(f"{chosen['key']}.{part}" for chosen in run.config["criteria"] for part in FINDING_PARTS),
            *("errorCode", "errorMessage", "erased", "transcript"),
        ]

    def record(self, result: EvaluationResult, transcript: Sequence[Said]) -> Json:
        return {**self._shape.to_representation(result), "transcript": [_message(said) for said in transcript]}

    def cells(self, record: Json) -> Json:
        findings = {f"{one['key']}.{part}": one[part] for one in record["criteria"] for part in FINDING_PARTS}
        goal = record["scenario"] and record["scenario"]["goal"]
        return record | findings | {"goal": goal, "transcript": _chat(record["transcript"])}


class ReplayTable(Table):
    own_lists = ("history", "attempts")
    columns = (
        *("id", "caseId", "conversationId", "verdict", "unstable", "reasons", "expectation", "preferredResponse"),
        *("originalReply", "reply", "toolCalls", "escalated", "handedOff"),
        *("errorCode", "errorMessage", "erased", "history"),
    )

    def __init__(self, run: Replay) -> None:
        self.results, self._shape = run.finished_results, ReplayResultOutput()

    def record(self, result: ReplayResult, transcript: Sequence[Said]) -> Json:
        original = reply_with(transcript, result.reply_message_id)
        return {
            **self._shape.to_representation(result),
            "history": [_message(said) for said in original.history] if original else [],
            "originalReply": original and original.text,
        }

    def cells(self, record: Json) -> Json:
        texts = {"reasons": "\n".join(record["reasons"]), "history": _chat(record["history"])}
        return record | texts | {"toolCalls": record["toolCalls"] or None}


def _message(said: Said) -> Json:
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


def _chat(messages: list[Json]) -> str:
    return "\n".join(f"{one['role']}: {one['text']}" for one in messages if one["text"] and not one["failed"])
