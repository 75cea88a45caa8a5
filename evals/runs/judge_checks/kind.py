from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from evals.runs.copies import ERASED
from evals.runs.engine.kinds import Kind
from evals.runs.judge_checks.job import JudgeCheckJob
from evals.runs.judge_checks.models import JudgeCheck, JudgeCheckResult
from raiz.conversations.models import Conversation


class JudgeCheckKind(Kind):
    name = "judge_check"
    label = _("Check of the judge")
    model, item, job = JudgeCheck, JudgeCheckResult, JudgeCheckJob
    is_long = True

    page = "judge_checks:results"
    notice = "judge_checks/_notice.html"

    def erase(self, conversations: QuerySet[Conversation]) -> None:
        """Results keep their verdicts, and lose all text."""
        results = JudgeCheckResult.objects.filter(conversation__in=conversations)
        results.update(**ERASED, error_detail="")
        for result_id, *answers in results.values_list("id", "original", "preferred"):
            original, preferred = ({**answer, "reasons": []} if answer else None for answer in answers)
            JudgeCheckResult.objects.filter(pk=result_id).update(original=original, preferred=preferred)


KINDS = [JudgeCheckKind()]
