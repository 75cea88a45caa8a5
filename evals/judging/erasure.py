from typing import Any

from django.db.models import QuerySet

from evals.judging.models import JudgeCheckResult
from raiz.conversations.models import Conversation


def erase_text(conversations: QuerySet[Conversation], **signal: Any) -> None:
    """Results keep their verdicts, and lose all text."""
    results = JudgeCheckResult.objects.filter(conversation__in=conversations)
    results.update(erased=True, expectation=None, preferred_response=None, tool_results=[], error_detail="")
    for row in results.values("id", "original", "preferred"):
        bare = {side: row[side] and row[side] | {"reasons": []} for side in ("original", "preferred")}
        JudgeCheckResult.objects.filter(pk=row["id"]).update(**bare)
