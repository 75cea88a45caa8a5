from collections import defaultdict

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from evals.runs.engine.kinds import Kind
from evals.runs.engine.models import RunStatus
from evals.runs.themes.job import ThemesJob
from evals.runs.themes.models import ThemeBatch, ThemeRun
from raiz.common.json import Json
from raiz.conversations.models import Conversation


class ThemesKind(Kind):
    name = "themes"
    label = _("Themes")
    model, item, job = ThemeRun, ThemeBatch, ThemesJob

    page = "themes:overview"
    notice = "themes/_notice.html"

    def page_id(self, run: ThemeRun) -> str:
        return str(run.source_id)

    def outcome(self, run: ThemeRun) -> Json:
        return {"evaluationId": run.source_id, "evaluation": run.source.name, "count": run.themes.count()}

    def ended(self, run: ThemeRun) -> None:
        """Only a run that completed replaces the earlier themes."""
        if run.status != RunStatus.COMPLETED:
            return
        members = defaultdict(list)
        for chosen in run.batches.values_list("chosen", flat=True):
            for result_id, index in chosen.items():
                members[index].append(result_id)
        for index, idea in enumerate(run.ideas):
            if ids := members[index]:
                name, expectation = idea["name"].strip(), idea["expectation"].strip()
                run.themes.create(name=name, expectation=expectation, count=len(ids)).results.set(ids)
        run.source.theme_runs.exclude(pk=run.id).delete()

    def erase(self, conversations: QuerySet[Conversation]) -> None:
        """Any theme may echo any conversation that the model read about, so all go, even those being written."""
        ThemeRun.objects.filter(source__results__conversation__in=conversations).delete()


KINDS = [ThemesKind()]
