from enum import StrEnum
from functools import cached_property

from django.db import models

from evals.prompts import AGENT
from evals.runs.copies import CaseCopy
from evals.runs.engine.models import Run, RunStatus
from evals.runs.improvements.edits import Edit, edited
from evals.runs.improvements.evidence import CaseOutcome, Verdicts, compared, is_harmed
from raiz.agents.models import StoredContent
from raiz.common.json import Json
from raiz.common.models import OrderedJSONField
from raiz.conversations.models import Conversation
from raiz.runtime.content import Content

DRAFT = 0  # The round that has no edits.
MOST_ROUNDS = 3


class Conclusion(StrEnum):
    IMPROVED = "improved"
    NOTHING_TO_FIX = "nothing_to_fix"
    NO_VERDICTS = "no_verdicts"  # No case fails, but some could not be judged.
    NOTHING_BETTER = "nothing_better"
    HELD_BACK_HARMED = "held_back_harmed"
    ERASED = "erased"


class Improvement(Run):
    """A search for edits that mend the draft, which is its `stored`."""

    prefix = "evi"

    base = models.ForeignKey(StoredContent, models.CASCADE, related_name="+")  # What was live when it was created.
    is_split = models.BooleanField(default=False)  # The draft has been tried, and the held-back cases are chosen.
    erased = models.BooleanField(default=False)  # The writer read a conversation that is gone, and so is what it wrote.

    @property
    def prompt_names(self) -> list[str]:
        return [AGENT, "replay_judge", "improvement"]

    @property
    def draft(self) -> Content:
        assert self.stored
        return self.stored.content

    @cached_property
    def best(self) -> "Round | None":
        return self.rounds.filter(result=Round.Result.BETTER).last()

    @property
    def conclusion(self) -> Conclusion | None:
        if self.status != RunStatus.COMPLETED:
            return None
        return Conclusion.ERASED if self.erased else Conclusion(self.summary["conclusion"])

    @property
    def edits(self) -> list[Edit]:
        """Those of the candidate."""
        return self.best.edits if self.best and self.conclusion == Conclusion.IMPROVED else []

    @cached_property
    def candidate(self) -> Json | None:
        """As a replay takes it: the fields that replace the live content's."""
        if not self.edits:
            return None
        content = edited(self.draft, self.edits)
        return content.differences_from(self.base.content) | content.differences_from(self.draft)

    @cached_property
    def finished_cases(self) -> list["ImprovementCase"]:
        return list(self.cases.exclude(finished_at=None).order_by("position"))


class Round(models.Model):
    """One set of edits to the draft, whole: it does not build on an earlier round's text."""

    class Result(models.TextChoices):
        BETTER = "better"
        NO_BETTER = "no_better"
        HARMFUL = "harmful"
        NO_EDITS = "no_edits"  # The writer had nothing new to try.
        REFUSED = "refused"  # Every edit broke a rule, so none was stored.

    run = models.ForeignKey(Improvement, models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveSmallIntegerField()
    stored = models.ForeignKey(StoredContent, models.SET_NULL, null=True, related_name="+")
    written = OrderedJSONField(default=list)
    note = models.TextField(blank=True)  # From the writer: what no edit can mend.
    result = models.CharField(max_length=9, choices=Result, null=True)  # Null while it is being tried.
    fixed = models.PositiveIntegerField(default=0)
    harmed = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="round_once_per_run")]

    @property
    def edits(self) -> list[Edit]:
        return [Edit(**edit) for edit in self.written]


class ImprovementCase(CaseCopy):
    run = models.ForeignKey(Improvement, models.CASCADE, related_name="cases", db_index=False)

    attempts = OrderedJSONField(default=list)  # Each has its `round`, and the fields of a replay's result.
    held_back = models.BooleanField(default=False)
    was_read = models.BooleanField(default=False)  # By the writer.

    def attempts_in(self, number: int) -> list[Json]:
        return [attempt for attempt in self.attempts if attempt["round"] == number]

    def verdicts(self, number: int) -> Verdicts:
        return Verdicts.of(self.attempts_in(number))

    def outcome_in(self, number: int) -> CaseOutcome:
        return compared(self.before, self.verdicts(number)) if number else self.before.alone

    def is_harmed_in(self, number: int) -> bool:
        return is_harmed(self.before, self.verdicts(number))

    def telling_attempt(self, number: int) -> Json | None:
        """A failure if there is one, else a pass, else an error."""
        order = ["failed", "passed", "error"]
        return min(self.attempts_in(number), key=lambda attempt: order.index(attempt["verdict"]), default=None)

    @property
    def before(self) -> Verdicts:
        return self.verdicts(DRAFT)

    @property
    def outcome(self) -> CaseOutcome:
        """With the best edits, or on the draft if there are none."""
        return self.outcome_in(self.run.best.number if self.run.best else DRAFT)


class ContentSource(models.Model):
    """A tried content stays after its run is deleted. This lets erasure find it by what its writer read."""

    stored = models.ForeignKey(StoredContent, models.CASCADE, related_name="sources", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stored", "conversation"], name="content_source_once")]
