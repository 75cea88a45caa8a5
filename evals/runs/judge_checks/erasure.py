from typing import Any

from django.db.models import QuerySet

from evals.cases.copies import ERASED
from evals.runs.judge_checks.models import JudgeCheckResult
from raiz.conversations.models import Conversation


def erase_text(conversations: QuerySet[Conversation], **signal: Any) -> None:
    """Results keep their verdicts, and lose all text."""
    results = JudgeCheckResult.objects.filter(conversation__in=conversations)
    results.update(**ERASED, error_detail="")
    for result_id, *answers in results.values_list("id", "original", "preferred"):
        original, preferred = ({**answer, "reasons": []} if answer else None for answer in answers)
        JudgeCheckResult.objects.filter(pk=result_id).update(original=original, preferred=preferred)
