from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from evals.runs.copies import ERASED
from evals.runs.engine.kinds import Kind
from evals.runs.replays.job import ReplayJob
from evals.runs.replays.models import Replay, ReplayResult
from raiz.conversations.models import Conversation


class ReplayKind(Kind):
    name = "replay"
    label = _("Cases")
    model, item, job = Replay, ReplayResult, ReplayJob

    page = "replays:results"
    panel_result = "replays/_panel_result.html"
    notice = "replays/_notice.html"
    form_section = "evals.runs.replays.form.ReplaySection"
    export = "evals.runs.replays.export.ReplayTable"

    def erase(self, conversations: QuerySet[Conversation]) -> None:
        """Results keep their verdicts, and lose all text."""
        results = ReplayResult.objects.filter(conversation__in=conversations)
        blank: dict[str, Any] = {
            "reply": None,
            "tool_calls": [],
            "check_results": [],
            "reasons": [],
            "error_detail": "",
        }
        results.update(**ERASED, **blank)
        for result_id, attempts in results.values_list("id", "attempts"):
            ReplayResult.objects.filter(pk=result_id).update(attempts=[attempt | blank for attempt in attempts])


KINDS = [ReplayKind()]
