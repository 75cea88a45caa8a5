from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from evals.cases.models import Case
from evals.insights.faults import Example, examples_of
from evals.runs.engine.models import ACTIVE, Status
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.operations import WORST_FIRST
from raiz.common.models import Resource
from raiz.llm.errors import Failure
from raiz.workspaces.providers import explain

EXAMPLES = 2


class Grouping(Resource):
    """One request to find an evaluation's themes. It lies beside the evaluation, which never changes."""

    prefix = "grp"

    evaluation = models.OneToOneField(Evaluation, models.CASCADE, related_name="+")
    model = models.CharField(max_length=200)
    stage = models.CharField(max_length=9, choices=Status, default=Status.QUEUED)
    deadline = models.DateTimeField()  # Its worker keeps putting this off. Once it passes, the worker has died.
    failure = models.CharField(max_length=30, null=True)
    weak = models.PositiveIntegerField()
    usage = models.JSONField(default=dict)

    @property
    def status(self) -> str:
        return Status.FAILED if self.stage in ACTIVE and self.deadline < timezone.now() else self.stage

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def error_code(self) -> str | None:
        return (self.failure or Failure.INTERRUPTED) if self.status == Status.FAILED else None

    @property
    def error_message(self) -> str | None:
        if self.error_code == Failure.INTERRUPTED:
            return _("Raíz stopped before the themes were ready. Ask for them again.")
        return self.error_code and explain(self.error_code)

    @property
    def ungrouped(self) -> int | None:
        grouped = EvaluationResult.objects.filter(themes__grouping=self)
        return self.weak - grouped.count() if self.stage == Status.COMPLETED else None


class Theme(Resource):
    prefix = "thm"

    grouping = models.ForeignKey(Grouping, models.CASCADE, related_name="themes")
    name = models.CharField(max_length=200)
    expectation = models.TextField()
    count = models.PositiveIntegerField()
    results = models.ManyToManyField(EvaluationResult, related_name="themes")

    class Meta:
        ordering = ["-count", "id"]

    @property
    def examples(self) -> list[Example]:
        worst = self.results.select_related("conversation").order_by(*WORST_FIRST)[:EXAMPLES]
        return examples_of(self.grouping.evaluation, list(worst))

    @property
    def case_count(self) -> int:
        own = Case.objects.filter(conversation__in=self.results.values("conversation"))
        return own.filter(expectation=self.expectation).count()
