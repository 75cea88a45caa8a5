from typing import Any

from django.db.models import QuerySet

from evals.cases.copies import ERASED
from evals.runs.replays.models import ReplayResult
from raiz.conversations.models import Conversation


def erase_text(conversations: QuerySet[Conversation], **signal: Any) -> None:
    """Results keep their verdicts, and lose all text."""
    results = ReplayResult.objects.filter(conversation__in=conversations)
    blank: dict[str, Any] = {"reply": None, "tool_calls": [], "reasons": [], "error_detail": ""}
    results.update(**ERASED, **blank)
    for result_id, attempts in results.values_list("id", "attempts"):
        ReplayResult.objects.filter(pk=result_id).update(attempts=[attempt | blank for attempt in attempts])
