from django.db import models
from django.utils.translation import gettext as _

from evals.cases.copies import CaseCopy
from evals.prompts import AGENT
from evals.runs.engine.models import Run, Status
from raiz.agents.models import StoredContent
from raiz.common.models import OrderedJSONField
from raiz.runtime.content import Content


class Verdict(models.TextChoices):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"


VERDICTS_WORST_FIRST: list[str] = [Verdict.FAILED, Verdict.ERROR, Verdict.PASSED]


class Replay(Run):
    prefix = "evr"

    base = models.ForeignKey(StoredContent, models.CASCADE, related_name="+")  # What was live when it was created.
    candidate = OrderedJSONField(default=dict)
    case_ids = models.JSONField()
    feedback_case_id = models.CharField(max_length=30, null=True)
    proposal = models.JSONField(null=True)
    repeats = models.PositiveSmallIntegerField(default=1)

    @property
    def prompt_names(self) -> list[str]:
        return [AGENT, "replay_judge", *(["proposal"] if self.feedback_case_id else [])]

    @property
    def title(self) -> str:
        return self.name or (_("Proposed improvement") if self.feedback_case_id else _("Replay of cases"))

    @property
    def has_passed(self) -> bool:
        return self.status == Status.COMPLETED and self.summary["passed"] == self.total

    @property
    def guidance(self) -> str | None:
        """What the proposal adds to the instructions."""
        proposed = self.proposed_instructions
        return proposed and proposed.removeprefix(self.base.content.instructions)

    def is_applied_to(self, content: Content) -> bool:
        return self.guidance is not None and self.guidance.strip() in content.instructions

    def applied_to(self, content: Content) -> Content:
        if self.guidance is None or self.is_applied_to(content):
            return content
        return content.replacing({"instructions": content.instructions + self.guidance})

    @property
    def proposed_instructions(self) -> str | None:
        return self.candidate["instructions"] if self.proposal else None

    @property
    def finished_results(self) -> models.QuerySet["ReplayResult"]:
        return self.results.exclude(finished_at=None).order_by("position")


class ReplayResult(CaseCopy):
    run = models.ForeignKey(Replay, models.CASCADE, related_name="results", db_index=False)

    attempts = OrderedJSONField(default=list)  # One for each repeat. The fields below are those of the worst.
    unstable = models.BooleanField(default=False)  # It both passed and failed.
    verdict = models.CharField(max_length=6, choices=Verdict, default=Verdict.ERROR)  # Until a judge says otherwise.
    reply = models.TextField(null=True)
    escalated = models.BooleanField(default=False)
    handed_off = models.BooleanField(default=False)
    tool_calls = OrderedJSONField(default=list)
    reasons = models.JSONField(default=list)

    @property
    def passed_attempts(self) -> int:
        return sum(attempt["verdict"] == Verdict.PASSED for attempt in self.attempts)

    @property
    def unanswered_calls(self) -> list[int]:
        """The positions of the tool calls that got no result of their own."""
        return [position for position, call in enumerate(self.tool_calls) if call.get("match") in ("none", "similar")]
