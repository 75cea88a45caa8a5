from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from evals.runs.evaluations.catalog import CRITERIA, PERSONALITIES, name_of
from evals.runs.evaluations.checks import check_names
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.operations.results import WORST_FIRST
from evals.runs.evaluations.serializers import EvaluationResultOutput
from evals.runs.exports.records import LAST_COLUMNS, Table, chat_cell, message_record
from raiz.common.json import Json
from raiz.conversations.models import CloseReason
from raiz.runtime.transcript import Said

FINDING_PARTS = {"status": _("Status"), "score": _("Score"), "reason": _("Reason")}
CHECK_PARTS = {"passed": _("Met"), "reason": _("Reason")}
STATUSES = {"judged": _("Judged"), "not_applicable": _("Does not apply"), "error": _("No score")}


class EvaluationTable(Table):
    own_lists = ("transcript", "criteria", "checks")
    browser_columns = {"incident": _("Incident"), "failedTurn": _("A reply failed"), "exercised": _("Behaviour tested")}

    def __init__(self, run: Evaluation) -> None:
        self.results, self._shape = run.finished_results.order_by(*WORST_FIRST), EvaluationResultOutput()
        self._personalities = {one["key"]: one for one in run.config.get("personalities", [])}
        self.columns = {
            "id": _("Result ID"),
            "conversationId": _("Conversation ID"),
            "score": _("Score"),
            "closeReason": _("Closing"),
            "closeLabel": _("Ending reached"),
            "personality": _("Personality"),
            "goal": _("Customer's goal"),
            **{
                f"{chosen['key']}.{part}": f"{name_of(chosen, CRITERIA)}: {label}"
                for chosen in run.config["criteria"]
                for part, label in FINDING_PARTS.items()
            },
            **{
                f"{key}.{part}": f"{name}: {label}"
                for key, name in check_names(run.config.get("checks", [])).items()
                for part, label in CHECK_PARTS.items()
            },
            **LAST_COLUMNS,
            "transcript": _("Conversation"),
        }

    def record(self, result: EvaluationResult, transcript: Sequence[Said]) -> Json:
        return {**self._shape.to_representation(result), "transcript": [message_record(said) for said in transcript]}

    def cells(self, record: Json) -> Json:
        findings = {f"{one['key']}.{part}": one[part] for one in record["criteria"] for part in FINDING_PARTS}
        findings |= {f"{one['key']}.{part}": one[part] for one in record["checks"] for part in CHECK_PARTS}
        goal = record["scenario"] and record["scenario"]["goal"]
        return record | findings | {"goal": goal, "transcript": chat_cell(record["transcript"])}

    def words(self, record: Json) -> Json:
        closing, personality = record["closeReason"], self._personalities.get(record["personality"])
        return {
            **{f"{one['key']}.status": str(STATUSES[one["status"]]) for one in record["criteria"]},
            "closeReason": closing and str(CloseReason(closing).label),
            "personality": personality and name_of(personality, PERSONALITIES),
            "transcript": chat_cell(record["transcript"], readable=True),
        }
