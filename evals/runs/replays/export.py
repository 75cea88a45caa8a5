from collections.abc import Sequence

from evals.cases.inputs import input_of
from evals.runs.exports.records import Table, chat_cell, message_record
from evals.runs.replays.models import Replay, ReplayResult
from evals.runs.replays.serializers import ReplayResultOutput
from raiz.common.json import Json
from raiz.runtime.transcript import Said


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
        given = input_of(result, transcript)
        return {
            **self._shape.to_representation(result),
            "history": [message_record(said) for said in given.history] if given else [],
            "originalReply": given and given.original and given.original.text,
        }

    def cells(self, record: Json) -> Json:
        texts = {"reasons": "\n".join(record["reasons"]), "history": chat_cell(record["history"])}
        return record | texts | {"toolCalls": record["toolCalls"] or None}
