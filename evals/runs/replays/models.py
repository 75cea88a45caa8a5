from collections import Counter

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from evals.cases.models import UNSTORED_PREFIX, wording
from evals.prompts import AGENT
from evals.runs.copies import CaseCopy
from evals.runs.engine.models import Run, RunStatus
from evals.runs.replays.proposal import Proposal
from raiz.agents.models import Agent, StoredContent
from raiz.common.models import OrderedJSONField
from raiz.conversations.models import CloseReason
from raiz.runtime.content import Content, Endpoint
from raiz.runtime.transcript import Said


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
    applied_over = models.TextField(null=True)  # The draft's instructions just before the proposal was added to them.
    repeats = models.PositiveSmallIntegerField(default=1)

    @property
    def prompt_names(self) -> list[str]:
        return [AGENT, "replay_judge", *(["proposal"] if self.feedback_case_id else [])]

    @property
    def is_from_files(self) -> bool:
        """Tests that are not stored never share a run with cases that are."""
        return any(case_id.startswith(UNSTORED_PREFIX) for case_id in self.case_ids)

    @property
    def title(self) -> str:
        if self.is_from_files:
            return _("Replay of tests from files")
        return self.name or (_("Proposed improvement") if self.feedback_case_id else _("Replay of cases"))

    @property
    def has_passed(self) -> bool:
        return self.status == RunStatus.COMPLETED and self.summary["passed"] == self.total

    @property
    def guidance(self) -> str | None:
        """What the proposal adds to the instructions."""
        return self.proposal and Proposal.model_validate(self.proposal).added_to("", self.content.language)

    @property
    def content(self) -> Content:
        return (self.stored or self.base).content

    @property
    def deployment(self) -> Endpoint | None:
        return None if "agent" in self.model_names else self.content.endpoint

    def is_applied_to(self, content: Content) -> bool:
        return self.guidance is not None and self.guidance.strip() in content.instructions

    def is_edited_in(self, content: Content) -> bool:
        """The guidance was applied and then reworded: a third or more of its words are among those added since."""
        if self.guidance is None or self.applied_over is None or self.is_applied_to(content):
            return False
        added = Counter(content.instructions.split()) - Counter(self.applied_over.split())
        words = Counter(self.guidance.split())
        return 3 * (words & added).total() >= words.total()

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
    latency_ms = models.PositiveIntegerField(null=True)
    transcript = OrderedJSONField(null=True)  # A scenario's conversation. `reply` is then its last one.
    close_reason = models.CharField(max_length=10, choices=CloseReason, null=True)
    check_results = OrderedJSONField(default=list)
    reasons = models.JSONField(default=list)

    @property
    def messages(self) -> list[Said]:
        return [Said(**message) for message in self.transcript or []]

    @property
    def other_reasons(self) -> list[str]:
        """Those that no check gives."""
        return [reason for reason in self.reasons if all(one["reason"] != reason for one in self.check_results)]

    @property
    def passed_attempts(self) -> int:
        return sum(attempt["verdict"] == Verdict.PASSED for attempt in self.attempts)

    @property
    def unanswered_calls(self) -> list[int]:
        """The positions of the tool calls that got no result of their own."""
        return [position for position, call in enumerate(self.tool_calls) if call.get("match") in ("none", "similar")]


class AttemptRecord(models.Model):
    """The verdict of one attempt at a case. The gate pools these, so they hold no text, and go only with the agent."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="attempt_records", db_index=False)
    content_sha256 = models.CharField(max_length=64)  # Erasure may take the content, and someone may write it again.
    model = models.TextField()  # What the content's model, or its alias, meant then.
    trial_model = models.BooleanField()  # The trial model answers to any name, so the name does not identify it.
    origin = models.CharField(max_length=16, blank=True)  # Where that model was served. Empty in older records.
    wording = models.CharField(max_length=64)
    verdict = models.CharField(max_length=6, choices=Verdict)
    judge = models.TextField()
    case_id = models.CharField(max_length=30)
    run_id = models.CharField(max_length=30)
    result_id = models.CharField(max_length=30)
    number = models.PositiveIntegerField()  # Among the attempts of that result.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["result_id", "number"], name="attempt_recorded_once")]
        indexes = [models.Index(fields=["agent", "content_sha256", "wording"], name="attempts_at_a_content")]

    @classmethod
    def of(
        cls, run: Run, content: Content, case: CaseCopy, number: int, verdict: str, role: str = "agent"
    ) -> "AttemptRecord":
        """`role` is the key, in the run's `model_names`, of the model that made the attempt."""
        return cls(
            agent_id=run.agent_id,
            content_sha256=content.sha256,
            model=run.model_names.get(role, ""),
            trial_model=run.trial_model,
            origin=run.model_origins.get(role, "").rpartition("+")[2],
            wording=wording(case),
            verdict=verdict,
            judge=run.model_names.get("judge", ""),
            case_id=case.case_id,
            run_id=run.id,
            result_id=case.id,
            number=number,
        )


def record_attempts(records: list[AttemptRecord]) -> None:
    """Harmless to repeat. A run that searches among many contents should record only its failures."""
    AttemptRecord.objects.bulk_create(records, ignore_conflicts=True)
