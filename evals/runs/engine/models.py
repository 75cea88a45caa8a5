from functools import cached_property

from django.db import models
from django.utils.translation import gettext_lazy as _

from evals.runs.engine.kinds import Kind, kinds
from raiz.agents.models import Agent, StoredContent
from raiz.common.json import Json
from raiz.common.models import Resource
from raiz.conversations.models import Conversation
from raiz.llm.calls import Usage
from raiz.llm.prices import Price, cost_of
from raiz.runtime.content import Endpoint
from raiz.workspaces.models import User, Workspace
from raiz.workspaces.providers import explain


class RunStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (RunStatus.QUEUED, RunStatus.RUNNING)
CANCELLED, CRASHED, PREPARATION_FAILED = "CANCELLED", "CRASHED", "PREPARATION_FAILED"
CAP_REACHED = "CAP_REACHED"
ADVICE = {
    CAP_REACHED: _("It stopped at its spending cap. What had finished is kept."),
    CANCELLED: _("It was cancelled. What had finished is kept."),
    CRASHED: _("Its worker died again and again, so it was stopped. The server may be short of memory."),
    PREPARATION_FAILED: _(
        "The model could not write the proposal or the scenarios. Try again, or use a stronger model."
    ),
}


class Run(Resource):
    """What all kinds of run share. Each extends it with a table of its own."""

    prefix = "run"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="runs")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="runs", db_index=False)
    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=200, null=True)
    stored = models.ForeignKey(StoredContent, models.CASCADE, null=True, related_name="+")  # What it tests.
    model_names = models.JSONField()  # By role: what the aliases meant when it was created.
    # By role, where that model was served. "a+b" if its connection moved before the run was resumed.
    model_origins = models.JSONField(default=dict)
    trial_model = models.BooleanField(default=False)  # Whether the small trial model did any of its work.
    prompts = models.JSONField(default=dict)  # By name: the hash of each prompt that it uses.
    prompt_version = models.TextField()  # One hash of them all. Several, joined by +, if it went on across an upgrade.
    total = models.PositiveIntegerField()
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    status = models.CharField(max_length=9, choices=RunStatus, default=RunStatus.QUEUED)
    error_code = models.CharField(max_length=30, null=True)
    error_detail = models.TextField(blank=True)
    usage_by_model = models.JSONField(default=dict)
    prices = models.JSONField(default=dict)  # By model, as they were when it was created. Null where unknown.
    max_cost_usd = models.FloatField(null=True)
    max_tokens = models.PositiveIntegerField(null=True)
    is_waiting = models.BooleanField(default=False)  # On a provider that has stopped answering.
    final_summary = models.JSONField(null=True)
    completed_at = models.DateTimeField(null=True)

    # Whoever holds the lease may write. `queue.py` says what these mean together.
    lease = models.UUIDField(null=True)
    lease_ends_at = models.DateTimeField(null=True, db_index=True)
    cluster = models.CharField(max_length=300, blank=True)
    crashes = models.PositiveIntegerField(default=0)  # In a row, with no result saved between them.

    class Meta:
        indexes = [models.Index(fields=["agent", "created_at"])]

    @property
    def prompt_names(self) -> list[str]:
        """The prompts that it uses. Each kind names its own."""
        return []

    @property
    def of_kind(self) -> Kind:
        return kinds()[self.kind]

    @property
    def title(self) -> str:
        return self.name or str(self.of_kind.label)

    @property
    def deployment(self) -> Endpoint | None:
        """The test deployment that wrote its replies. A kind that has an agent take turns gives it."""
        return None

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def reached_cap(self) -> bool:
        return self.error_code == CAP_REACHED

    @property
    def can_resume(self) -> bool:
        return self.status == RunStatus.FAILED

    @property
    def error_message(self) -> str | None:
        if self.error_code in ADVICE:
            return " ".join(
                filter(None, [str(ADVICE[self.error_code]), self.error_detail and explain(self.error_detail)])
            )
        return self.error_code and explain(self.error_code, self.error_detail)

    @cached_property
    def summary(self) -> Json:
        """Counts and scores: derived from the results, and frozen when the run ends."""
        summary: Json = self.final_summary or self.of_kind.job.summarize(self.id)
        return summary

    @property
    def usage(self) -> dict[str, int]:
        counts = ("calls", "input_tokens", "cached_tokens", "output_tokens")
        return {count: sum(used[count] for used in self.usage_by_model.values()) for count in counts}

    @property
    def price_list(self) -> dict[str, Price | None]:
        return {model: price and Price(**price) for model, price in self.prices.items()}

    @property
    def cost_usd(self) -> float | None:
        return cost_of({model: Usage(**used) for model, used in self.usage_by_model.items()}, self.price_list)


class Item(Resource):
    """One piece of a run's work, and its result once `finished_at` is set."""

    prefix = "res"

    run_id: str  # Each kind declares `run`, pointing to its own table.
    position = models.PositiveIntegerField()
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    finished_at = models.DateTimeField(null=True)
    error_code = models.CharField(max_length=30, null=True)
    error_detail = models.TextField(blank=True)
    erased = models.BooleanField(default=False)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["run", "position"], name="%(class)s_once_per_run")]

    @property
    def error_message(self) -> str | None:
        return self.error_code and explain(self.error_code, self.error_detail)

    @property
    def prompt_names(self) -> list[str]:
        """The prompts that this item uses, beside those of its run."""
        return []
