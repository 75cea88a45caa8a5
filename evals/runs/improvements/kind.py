from django.db.models import ForeignObjectRel, QuerySet
from django.utils.translation import gettext_lazy as _

from evals.runs.copies import ERASED
from evals.runs.engine.kinds import Kind
from evals.runs.improvements.job import ImprovementJob
from evals.runs.improvements.models import ContentSource, Improvement, ImprovementCase, Round
from raiz.agents.models import StoredContent
from raiz.common.json import Json
from raiz.conversations.models import Conversation


class ImprovementKind(Kind):
    name = "improvement"
    label = _("Improvement")
    model, item, job = Improvement, ImprovementCase, ImprovementJob
    is_long = True

    page = "improvements:results"
    panel_result = "improvements/_panel_result.html"
    notice = "improvements/_notice.html"
    form_section = "evals.runs.improvements.views.ImprovementSection"

    def outcome(self, run: Improvement) -> Json:
        return {"conclusion": run.conclusion, "fixed": run.summary["all"]["fixed"]}

    def erase(self, conversations: QuerySet[Conversation]) -> None:
        """Cases keep their verdicts, and lose all text. So does all that a writer wrote after reading them."""
        cases = ImprovementCase.objects.filter(conversation__in=conversations)
        cases.update(**ERASED, error_detail="")
        for case_id, attempts in cases.values_list("id", "attempts"):
            kept = [{"round": attempt["round"], "verdict": attempt["verdict"]} for attempt in attempts]
            ImprovementCase.objects.filter(pk=case_id).update(attempts=kept)
        runs = list(cases.filter(was_read=True).values_list("run", flat=True))
        Improvement.objects.filter(pk__in=runs).update(erased=True)
        Round.objects.filter(run__in=runs).update(written=[], note="", stored=None)
        for stored in list(StoredContent.objects.filter(sources__conversation__in=conversations).distinct()):
            if not _is_in_use(stored):
                stored.delete()


def _is_in_use(stored: StoredContent) -> bool:
    """By the draft, a version or a run. The team has then made that text its own."""
    uses = (
        link.related_model._base_manager.filter(**{link.field.name: stored})
        for link in stored._meta.get_fields(include_hidden=True)
        if isinstance(link, ForeignObjectRel) and link.related_model is not ContentSource
    )
    return any(use.exists() for use in uses) or stored.agent.draft.content.sha256 == stored.sha256


KINDS = [ImprovementKind()]
