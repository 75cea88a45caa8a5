from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from evals.cases.inputs import input_of
from evals.runs.exports.records import LAST_COLUMNS, Table, chat_cell, message_record
from evals.runs.replays.models import Replay, ReplayResult
from evals.runs.replays.serializers import ReplayResultOutput
from raiz.common.json import Json
from raiz.runtime.transcript import Said

VERDICTS = {
    "passed": pgettext_lazy("verdict", "Passed"),
    "failed": pgettext_lazy("verdict", "Failed"),
    "error": _("No verdict"),
}


class ReplayTable(Table):
    own_lists = ("history", "attempts", "transcript")
    browser_columns = {
        "name": _("Name"),
        "goal": _("Customer's goal"),
        "checks": _("Results of the checks"),
        "transcript": _("Conversation"),
    }
    columns = {
        "id": _("Result ID"),
        "caseId": _("Case ID"),
        "conversationId": _("Conversation ID"),
        "verdict": _("Verdict"),
        "unstable": _("Unstable"),
        "reasons": _("Reasons"),
        "expectation": _("Expectation"),
        "preferredResponse": _("Preferred response"),
        "originalReply": _("Original reply"),
        "reply": _("New reply"),
        "toolCalls": _("Tool calls"),
        "escalated": _("Escalated"),
        "handedOff": _("Handed over"),
        **LAST_COLUMNS,
        "history": _("Earlier messages"),
    }

    def __init__(self, run: Replay) -> None:
        self.results, self._shape = run.finished_results, ReplayResultOutput()

    def record(self, result: ReplayResult, transcript: Sequence[Said]) -> Json:
        given = input_of(result, transcript)
        return {
            **self._shape.to_representation(result),
            "history": [message_record(said) for said in given.history] if given else [],
            "transcript": [message_record(said) for said in result.messages],
            "originalReply": given and given.original and given.original.text,
        }

    def cells(self, record: Json) -> Json:
        """The API's file keeps its columns, so a scenario's conversation goes where a reply's history does."""
        texts = {
            "reasons": "\n".join(record["reasons"]),
            "history": chat_cell(record["history"] or record["transcript"]),
        }
        return record | texts | {"toolCalls": record["toolCalls"] or None}

    def words(self, record: Json) -> Json:
        return {
            "verdict": str(VERDICTS[record["verdict"]]),
            "goal": record["scenario"] and record["scenario"]["goal"],
            "checks": checks_cell(record["checks"]),
            **{name: chat_cell(record[name], readable=True) for name in ("history", "transcript")},
        }


def checks_cell(checked: list[Json]) -> str:
    marks = {True: "✓", False: "✗", None: "?"}
    return "\n".join(f"{marks[one['passed']]} {one['reason']}" for one in checked)
