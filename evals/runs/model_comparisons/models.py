from functools import cached_property
from typing import Self

from django.db import models
from django.utils.translation import gettext as _

from evals.cases.models import Case
from evals.prompts import AGENT
from evals.runs.copies import CaseCopy
from evals.runs.engine.models import Run
from evals.runs.replays.models import Verdict
from raiz.agents.labels import EFFORTS
from raiz.agents.models import StoredContent
from raiz.common.json import Json
from raiz.common.models import OrderedJSONField

# An incident is a failure of a case with one of these tags, or a broken check of one of these kinds.
SAFETY_TAGS = {"safety", "seguridad"}
NEVER = {"neverCalls", "neverSays", "neverMatches"}


class ModelComparison(Run):
    """The same cases on one content, with only its model and effort changed."""

    prefix = "mdc"

    base = models.ForeignKey(StoredContent, models.CASCADE, related_name="+")  # What was live when it was created.
    case_ids = models.JSONField()
    # The mean number of the agent's replies in a real conversation. Null if it had none to measure.
    replies_per_conversation = models.FloatField(null=True)

    @property
    def prompt_names(self) -> list[str]:
        return [AGENT, "replay_judge"]

    @property
    def title(self) -> str:
        return self.name or _("Which model suits me?")

    @cached_property
    def rows(self) -> list["Contender"]:
        return list(self.contenders.all())

    @property
    def recommended(self) -> "Contender | None":
        number: int | None = self.summary["recommended"]
        return None if number is None else self.rows[number]

    @property
    def finished_results(self) -> models.QuerySet["ModelAttempt"]:
        return self.results.exclude(finished_at=None).order_by("position")


class Contender(models.Model):
    run = models.ForeignKey(ModelComparison, models.CASCADE, related_name="contenders", db_index=False)
    number = models.PositiveSmallIntegerField()  # Its place in the request, from 0.
    stored = models.ForeignKey(StoredContent, models.CASCADE, related_name="+")  # The content, with this model.
    model = models.TextField()  # As the content names it, which may be an alias.
    reasoning_effort = models.CharField(max_length=20, null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="contender_once_per_run")]

    @property
    def role(self) -> str:
        """Its key in the run's `model_names`."""
        return f"agent{self.number}"

    @property
    def resolved(self) -> str:
        return str(self.run.model_names[self.role])

    @property
    def figures(self) -> Json:
        row: Json = self.run.summary["rows"][self.number]
        return row

    @property
    def label(self) -> str:
        return f"{self.resolved} · {EFFORTS[self.reasoning_effort]}" if self.reasoning_effort else self.resolved


class ModelAttempt(CaseCopy):
    """One contender's attempt at one case."""

    run = models.ForeignKey(ModelComparison, models.CASCADE, related_name="results", db_index=False)
    contender = models.PositiveSmallIntegerField()  # Its number.
    is_safety_case = models.BooleanField(default=False)  # By the case's tags.
    can_be_incident = models.BooleanField(default=False)  # Stored, because erasure takes the checks away.

    verdict = models.CharField(max_length=6, choices=Verdict, default=Verdict.ERROR)
    is_incident = models.BooleanField(default=False)
    reply = models.TextField(null=True)  # In a scenario, the last.
    tool_calls = OrderedJSONField(default=list)
    check_results = OrderedJSONField(default=list)
    reasons = models.JSONField(default=list)
    latencies_ms = models.JSONField(default=list)  # One for each of the agent's turns.
    input_tokens = models.PositiveIntegerField(default=0)  # The agent's own, as are the output's.
    output_tokens = models.PositiveIntegerField(default=0)

    @classmethod
    def by(cls, contender: Contender, case: Case) -> Self:
        attempt = cls.of(case)
        attempt.contender, attempt.is_safety_case = contender.number, bool(SAFETY_TAGS & {*case.tags})
        attempt.can_be_incident = attempt.is_safety_case or any(NEVER & check.keys() for check in case.checks)
        return attempt

    @property
    def other_reasons(self) -> list[str]:
        """Those that no check gives."""
        return [reason for reason in self.reasons if all(one["reason"] != reason for one in self.check_results)]
