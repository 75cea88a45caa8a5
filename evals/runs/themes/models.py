from django.db import models

from evals.cases.models import Case
from evals.runs.engine.models import Item, Run, RunStatus
from evals.runs.evaluations.faults import Example, examples_of
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.operations.results import WORST_FIRST
from raiz.common.models import Resource

EXAMPLES = 2


class ThemeRun(Run):
    """Finds the themes of an evaluation, which itself never changes."""

    prefix = "grp"

    source = models.ForeignKey(Evaluation, models.CASCADE, related_name="theme_runs")
    weak = models.PositiveIntegerField()  # How many of its conversations have a low score.
    ideas = models.JSONField(default=list)  # The themes' names and expectations, before anything is sorted into them.

    @property
    def prompt_names(self) -> list[str]:
        return ["themes", "theme_sorting"]

    @property
    def current(self) -> "ThemeRun | None":
        """The run whose themes stand: this one once it completes, and until then the one before."""
        if self.status == RunStatus.COMPLETED:
            return self
        return ThemeRun.objects.filter(source=self.source_id, status=RunStatus.COMPLETED).first()

    @property
    def ungrouped(self) -> int:
        return self.weak - EvaluationResult.objects.filter(themes__run=self).count()


class ThemeBatch(Item):
    """The weak conversations that one call sorts."""

    run = models.ForeignKey(ThemeRun, models.CASCADE, related_name="batches", db_index=False)

    result_ids = models.JSONField()
    chosen = models.JSONField(default=dict)  # By result: the index of its idea, or null if none fits.


class Theme(Resource):
    prefix = "thm"

    run = models.ForeignKey(ThemeRun, models.CASCADE, related_name="themes")
    name = models.CharField(max_length=200)
    expectation = models.TextField()
    count = models.PositiveIntegerField()
    results = models.ManyToManyField(EvaluationResult, related_name="themes")

    class Meta:
        ordering = ["-count", "id"]

    @property
    def examples(self) -> list[Example]:
        worst = self.results.select_related("conversation").order_by(*WORST_FIRST)[:EXAMPLES]
        return examples_of(self.run.source, list(worst))

    @property
    def case_count(self) -> int:
        own = Case.objects.filter(conversation__in=self.results.values("conversation"))
        return own.filter(expectation=self.expectation).count()
