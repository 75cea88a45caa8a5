from collections.abc import Sequence

from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.serializers import EvaluationResultOutput
from evals.runs.exports.records import Table, chat_cell, message_record
from raiz.common.json import Json
from raiz.runtime.transcript import Said

FINDING_PARTS = ("status", "score", "reason")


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
        return {**self._shape.to_representation(result), "transcript": [message_record(said) for said in transcript]}

    def cells(self, record: Json) -> Json:
        findings = {f"{one['key']}.{part}": one[part] for one in record["criteria"] for part in FINDING_PARTS}
        goal = record["scenario"] and record["scenario"]["goal"]
        return record | findings | {"goal": goal, "transcript": chat_cell(record["transcript"])}
