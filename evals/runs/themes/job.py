from django.db.models import Count, QuerySet

from evals.checks.masking.mask import Mask
from evals.runs.engine.job import Job, RunFailed
from evals.runs.engine.session import Session
from evals.runs.evaluations.faults import low_findings
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations.results import WORST_FIRST
from evals.runs.themes.models import ThemeBatch, ThemeRun
from evals.runs.themes.naming import Idea, name_themes, sort_into
from raiz.common.json import Json
from raiz.llm.errors import Failed

Reasons = dict[str, list[str]]  # By result: the judge's reasons for its low scores.


def weak_reasons(evaluation: Evaluation) -> Reasons:
    """Worst first. Themes need nobody's personal data, so it is masked whatever the workspace's policy."""
    results = evaluation.finished_results.filter(erased=False).order_by(*WORST_FIRST)
    weak = {}
    for result_id, findings, contact in results.values_list("id", "findings", "conversation__contact"):
        if reasons := [finding["reason"] for finding in low_findings(findings)]:
            weak[result_id] = Mask(contact or {})(reasons)
    return weak


class ThemesJob(Job[ThemeBatch, Reasons]):
    """Themes that miss a batch would have wrong counts, so any failure fails the whole run."""

    def __init__(self, run_id: str) -> None:
        self.run = ThemeRun.objects.select_related("source__stored").get(pk=run_id)
        assert self.run.source.stored
        self.language, self.judge = self.run.source.stored.content.language, self.run.model_names["judge"]
        self.weak, self.ideas = weak_reasons(self.run.source), [Idea(**idea) for idea in self.run.ideas]

    @staticmethod
    def summarize(run_id: str) -> Json:
        return ThemeBatch.objects.filter(run_id=run_id).aggregate(done=Count("finished_at"))

    def items(self) -> QuerySet[ThemeBatch]:
        return self.run.batches.all()

    def load(self, items: list[ThemeBatch]) -> list[Reasons]:
        return [{one: self.weak[one] for one in item.result_ids if one in self.weak} for item in items]

    async def prepare(self, session: Session) -> None:
        if self.ideas:
            return
        try:
            self.ideas = await name_themes(session.models, self.judge, self.language, list(self.weak.values()))
        except Failed as failure:
            raise RunFailed(failure) from None
        session.save(ThemeRun.objects.filter(pk=self.run.id).update, ideas=[one.model_dump() for one in self.ideas])

    async def work(self, session: Session, item: ThemeBatch, source: Reasons) -> None:
        try:
            chosen = await sort_into(session.models, self.judge, self.ideas, list(source.values()))
        except Failed as failure:
            raise RunFailed(failure) from None
        session.save(self.finish, item, chosen=dict(zip(source, chosen, strict=True)))
