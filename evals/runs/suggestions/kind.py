from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from evals.runs.engine.kinds import Kind
from evals.runs.suggestions.job import SuggestionJob
from evals.runs.suggestions.models import Suggestion, SuggestionRun
from raiz.common.json import Json
from raiz.conversations.models import Conversation


class SuggestionKind(Kind):
    name = "suggestions"
    label = _("Suggested cases")
    model, item, job = SuggestionRun, Suggestion, SuggestionJob

    page = "suggestions:results"
    notice = "suggestions/_notice.html"

    def outcome(self, run: SuggestionRun) -> Json:
        return {"count": run.summary["cases"] + run.summary["expectations"], "errors": run.summary["errors"]}

    def erase(self, conversations: QuerySet[Conversation]) -> None:
        """A drafted expectation is only ever in its case, which goes with the conversation."""
        Suggestion.objects.filter(conversation__in=conversations).update(erased=True, error_detail="")


KINDS = [SuggestionKind()]
