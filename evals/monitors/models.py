from datetime import datetime, timedelta

from django.db import models
from django.utils.translation import gettext_lazy as _

from evals.runs.engine.models import Run
from evals.runs.evaluations.catalog import HEALTH_CAUSES, names_of
from evals.runs.evaluations.models import Evaluation
from raiz.agents.models import Agent
from raiz.common.json import Json
from raiz.common.models import OrderedJSONField, Resource

# No criterion's key has a hyphen.
SCORE, RESOLUTION, HANDOFFS, ERRORS = "global-score", "resolution-rate", "handoff-rate", "error-rate"
INCOMPLETE, NO_REPLIES, CHECK_UNDECIDED = "INCOMPLETE", "NO_REPLIES", "CHECK_UNDECIDED"
REMOVED = _("A check that was removed")
ADVICE = {
    INCOMPLETE: _("Too many conversations could not be scored. Open the results to see why."),
    CHECK_UNDECIDED: HEALTH_CAUSES["undecided_check"],
    NO_REPLIES: _("Contacts wrote, and every reply of the agent failed. Check its model and its tools."),
    "MODEL_NOT_CONFIGURED": _("No model is connected. Connect one in Settings, or set OPENAI_API_KEY."),
}
DEFAULT_COUNT = 50  # The most conversations in a check.


class Every(models.TextChoices):
    DAY = "day", _("Every day")
    WEEK = "week", _("Every week")


class MonitorOutcome(models.TextChoices):
    RUNNING = "running", _("Evaluating")
    EMPTY = "empty", _("No conversations")
    BASELINE = "baseline", _("Starting point")
    TOO_FEW = "too_few", _("Too few to tell")
    STEADY = "steady", _("No drop seen")
    DROP = "drop", _("Real drop")
    CRITICAL = "critical", _("Critical")
    FAILED = "failed", _("Could not check")
    CANCELLED = "cancelled", _("Cancelled")


class Monitor(Resource):
    """A live evaluation that repeats."""

    prefix = "mon"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="monitors")
    name = models.CharField(max_length=200)
    every = models.CharField(max_length=4, choices=Every)
    count = models.PositiveIntegerField()
    criteria = OrderedJSONField()
    code_checks = OrderedJSONField(default=list)  # `checks` in the API. Here that names its periods.
    email = models.BooleanField(default=True)
    paused = models.BooleanField(default=False)
    due_at = models.DateTimeField(db_index=True)  # The end of the first period that has no check.

    @property
    def period(self) -> timedelta:
        return timedelta(days=1 if self.every == Every.DAY else 7)

    @property
    def config(self) -> Json:
        sample = {"origin": "live", "count": self.count, "window": f"{self.period.days}d"}
        return sample | {"criteria": self.criteria} | ({"checks": self.code_checks} if self.code_checks else {})

    @property
    def next_check_at(self) -> datetime | None:
        return None if self.paused else self.due_at

    @property
    def measures(self) -> dict[str, str]:
        """The name of all that is watched, by key."""
        return {
            SCORE: str(_("Global score")),
            **names_of(self.config),
            RESOLUTION: str(_("Resolution")),
            HANDOFFS: str(_("Hand-overs")),
            ERRORS: str(_("Error rate")),
        }


class MonitorCheck(Resource):
    """One period of a monitor. It holds only numbers, and outlives its evaluation."""

    prefix = "chk"

    monitor = models.ForeignKey(Monitor, models.CASCADE, related_name="checks", db_index=False)
    ends_at = models.DateTimeField()
    evaluation = models.OneToOneField(Evaluation, models.SET_NULL, null=True, related_name="monitor_check")
    outcome = models.CharField(max_length=9, choices=MonitorOutcome, default=MonitorOutcome.RUNNING)
    error_code = models.CharField(max_length=30, null=True)
    error_detail = models.TextField(blank=True)
    judge = models.CharField(max_length=300, blank=True)  # Its model and prompts. Only like is compared with like.
    samples = models.JSONField(default=dict)  # By measure: each conversation's value.
    readings = models.JSONField(default=dict)  # By measure: value, interval and count.
    drops = models.JSONField(default=list)
    health = models.CharField(max_length=10, null=True)  # Its evaluation's.
    incidents = models.PositiveIntegerField(default=0)
    broken = models.JSONField(default=dict)  # By code check: the conversations that broke it, if any did.
    critical_cause = models.CharField(max_length=30, null=True)  # Why it alerts with no need of earlier periods.
    email_failed = models.BooleanField(default=False)

    class Meta:
        db_table = "monitors_check"
        constraints = [models.UniqueConstraint(fields=["monitor", "ends_at"], name="one_check_per_period")]

    @property
    def starts_at(self) -> datetime:
        return self.ends_at - self.monitor.period

    @property
    def score(self) -> Json | None:
        reading: Json | None = self.readings.get(SCORE)
        return reading

    @property
    def named_drops(self) -> list[Json]:
        names = self.monitor.measures
        return [drop | {"name": names.get(drop["measure"], REMOVED)} for drop in self.drops]

    @property
    def broken_checks(self) -> list[Json]:
        names = self.monitor.measures
        return [{"key": key, "name": names.get(key, REMOVED), "failed": count} for key, count in self.broken.items()]

    @property
    def critical_message(self) -> str | None:
        return self.critical_cause and str(HEALTH_CAUSES[self.critical_cause])

    @property
    def error_message(self) -> str | None:
        if self.error_code in ADVICE:
            return str(ADVICE[self.error_code])
        return Run(error_code=self.error_code, error_detail=self.error_detail).error_message
