from typing import Any

from django.db.models import QuerySet

from evals.runs.evaluations.models import EvaluationResult
from raiz.conversations.models import Conversation


def erase_text(conversations: QuerySet[Conversation], **signal: Any) -> None:
    """Results keep their scores, and lose all text."""
    results = EvaluationResult.objects.filter(conversation__in=conversations)
    results.update(erased=True, scenario=None, progress={}, error_detail="")
    for result_id, findings in results.values_list("id", "findings"):
        bare = [finding | {"reason": None, "evidence": []} for finding in findings]
        EvaluationResult.objects.filter(pk=result_id).update(findings=bare)
