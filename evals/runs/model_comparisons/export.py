from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from evals.runs.exports.records import LAST_COLUMNS, Table
from evals.runs.model_comparisons.api import ModelAttemptOutput
from evals.runs.model_comparisons.models import ModelAttempt, ModelComparison
from evals.runs.replays.export import VERDICTS, checks_cell
from raiz.agents.labels import EFFORTS
from raiz.common.json import Json
from raiz.runtime.transcript import Said


class ModelComparisonTable(Table):
    """A row for each model's attempt at each case."""

    own_lists = ()
    browser_columns = {"checks": _("Results of the checks")}
    columns = {
        "id": _("Result ID"),
        "caseId": _("Case ID"),
        "name": _("Name"),
        "conversationId": _("Conversation ID"),
        "model": _("Model"),
        "reasoningEffort": _("Reasoning effort"),
        "verdict": _("Verdict"),
        "incident": _("Incident"),
        "reasons": _("Reasons"),
        "expectation": _("Expectation"),
        "reply": _("New reply"),
        "toolCalls": _("Tool calls"),
        **LAST_COLUMNS,
    }

    def __init__(self, run: ModelComparison) -> None:
        self.results, self._contenders, self._shape = run.finished_results, run.rows, ModelAttemptOutput()

    def record(self, result: ModelAttempt, transcript: Sequence[Said]) -> Json:
        contender = self._contenders[result.contender]
        return {
            **self._shape.to_representation(result),
            "model": contender.resolved,
            "reasoningEffort": contender.reasoning_effort,
            "name": result.name or result.key,
            "expectation": result.expectation,
            "toolCalls": result.tool_calls,
        }

    def cells(self, record: Json) -> Json:
        return record | {"reasons": "\n".join(record["reasons"]), "toolCalls": record["toolCalls"] or None}

    def words(self, record: Json) -> Json:
        return {
            "verdict": str(VERDICTS[record["verdict"]]),
            "reasoningEffort": record["reasoningEffort"] and str(EFFORTS[record["reasoningEffort"]]),
            "checks": checks_cell(record["checks"]),
        }
