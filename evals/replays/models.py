from django.db import models

from evals.engine.models import Item, Run
from raiz.agents.models import StoredContent
from raiz.common.models import OrderedJSONField


class Verdict(models.TextChoices):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"


class Replay(Run):
    prefix = "evr"

    base = models.ForeignKey(StoredContent, models.CASCADE, related_name="+")  # What was live when it was created.
    candidate = OrderedJSONField(default=dict)
    case_ids = models.JSONField()
    feedback_case_id = models.CharField(max_length=30, null=True)
    proposal = models.JSONField(null=True)

    @property
    def proposed_instructions(self) -> str | None:
        return self.candidate["instructions"] if self.proposal else None

    @property
    def finished_results(self) -> models.QuerySet["ReplayResult"]:
        return self.results.exclude(finished_at=None).order_by("position")


class ReplayResult(Item):
    run = models.ForeignKey(Replay, models.CASCADE, related_name="results", db_index=False)

    # A copy of the case, so that editing it never rewrites a past result.
    case_id = models.CharField(max_length=30, db_index=True)
    reply_message_id = models.CharField(max_length=30)
    expectation = models.TextField(null=True)
    preferred_response = models.TextField(null=True)
    tool_results = OrderedJSONField(default=list)

    verdict = models.CharField(max_length=6, choices=Verdict, default=Verdict.ERROR)  # Until a judge says otherwise.
    reply = models.TextField(null=True)
    escalated = models.BooleanField(default=False)
    handed_off = models.BooleanField(default=False)
    tool_calls = OrderedJSONField(default=list)
    reasons = models.JSONField(default=list)
