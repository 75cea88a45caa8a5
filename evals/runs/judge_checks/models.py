from django.db import models

from evals.runs.copies import CaseCopy
from evals.runs.engine.models import Run
from raiz.common.models import Resource


class JudgeOutcome(models.TextChoices):
    """Worst first."""

    REVERSED = "reversed"
    ORIGINAL_PASSED = "original_passed"
    PREFERRED_FAILED = "preferred_failed"
    GOOD_REPLY_FAILED = "good_reply_failed"
    NOT_JUDGED = "not_judged"
    AS_EXPECTED = "as_expected"


class JudgeCheck(Run):
    """Asks the judge about replies whose verdict the team already knows. No agent takes part, so no gate cites it."""

    prefix = "jck"

    @property
    def prompt_names(self) -> list[str]:
        return ["replay_judge"]

    @property
    def finished_results(self) -> list["JudgeCheckResult"]:
        finished = self.results.exclude(finished_at=None).order_by("position")
        return sorted(finished, key=lambda result: JudgeOutcome.values.index(result.outcome))


class JudgeCheckResult(CaseCopy):
    run = models.ForeignKey(JudgeCheck, models.CASCADE, related_name="results", db_index=False)

    outcome = models.CharField(max_length=20, choices=JudgeOutcome, default=JudgeOutcome.NOT_JUDGED)
    # Each is {expected, verdict, reasons}, or null where the judge was not asked.
    original = models.JSONField(null=True)
    preferred = models.JSONField(null=True)


class Opinion(Resource):
    """Whether one person agrees with one verdict or score. Nothing that decides a run or the gate reads it."""

    prefix = "opn"

    run = models.ForeignKey(Run, models.CASCADE, related_name="opinions")
    result_id = models.CharField(max_length=30)
    criterion = models.CharField(max_length=60, blank=True)  # Empty for a replay's verdict.
    criterion_name = models.CharField(max_length=50, blank=True)  # Of a custom one.
    judge = models.TextField()
    agrees = models.BooleanField()
    author = models.CharField(max_length=250)  # A member's id, or the name of a key that no member made.
    author_name = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["result_id", "criterion", "author"], name="one_opinion_each")]
