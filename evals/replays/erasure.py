from typing import Any

from django.db.models import QuerySet

from evals.replays.models import ReplayResult
from raiz.conversations.models import Conversation


def erase_text(conversations: QuerySet[Conversation], **signal: Any) -> None:
    """Results keep their verdicts, and lose all text."""
    ReplayResult.objects.filter(conversation__in=conversations).update(
        erased=True,
        expectation=None,
        preferred_response=None,
        tool_results=[],
        reply=None,
        tool_calls=[],
        reasons=[],
        error_detail="",
    )
