from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from evals.runs.copies import ERASED
from evals.runs.engine.kinds import Kind
from evals.runs.model_comparisons.job import ModelComparisonJob
from evals.runs.model_comparisons.models import ModelAttempt, ModelComparison
from raiz.common.json import Json
from raiz.conversations.models import Conversation


class ModelComparisonKind(Kind):
    name = "models"
    label = _("Models")
    model, item, job = ModelComparison, ModelAttempt, ModelComparisonJob
    is_long = True

    page = "model_comparisons:results"
    panel_result = "model_comparisons/_panel_result.html"
    notice = "model_comparisons/_notice.html"
    form_section = "evals.runs.model_comparisons.form.ModelsSection"
    export = "evals.runs.model_comparisons.export.ModelComparisonTable"

    def outcome(self, run: ModelComparison) -> Json:
        best = run.recommended
        return {"recommended": best and " · ".join(filter(None, [best.resolved, best.reasoning_effort]))}

    def erase(self, conversations: QuerySet[Conversation]) -> None:
        """Attempts keep their verdicts and figures, and lose all text."""
        ModelAttempt.objects.filter(conversation__in=conversations).update(
            **ERASED, reply=None, tool_calls=[], check_results=[], reasons=[], error_detail=""
        )


KINDS = [ModelComparisonKind()]
