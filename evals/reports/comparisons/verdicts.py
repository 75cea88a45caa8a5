"""Two replays, compared case by case."""

from collections import Counter
from dataclasses import dataclass

from evals.cases.models import wording
from evals.reports.comparisons.comparison import BETTER, CANT_TELL, WORSE, Comparison
from evals.runs.replays.models import AttemptRecord, Replay, ReplayResult, Verdict
from evals.runs.replays.standing import Standing, tallies

OUTCOMES = ["broken", "fixed", "undecided", "unchanged", "not_in_both"]  # In the order that they are shown.


@dataclass(frozen=True)
class CaseChange:
    case_id: str
    before: ReplayResult | None
    after: ReplayResult | None

    @property
    def outcome(self) -> str:
        if not (self.before and self.after):
            return "not_in_both"
        if Verdict.ERROR in (self.before.verdict, self.after.verdict):
            return "undecided"
        if self.before.verdict == self.after.verdict:
            return "unchanged"
        return "fixed" if self.after.verdict == Verdict.PASSED else "broken"

    @property
    def sides(self) -> tuple[ReplayResult | None, ReplayResult | None]:
        return self.before, self.after

    @property
    def latest(self) -> ReplayResult:
        return next(one for one in (self.after, self.before) if one)

    @property
    def case_edited(self) -> bool:
        """Then the case may explain the outcome, and not the agent."""
        return len({wording(one) for one in self.sides if one}) > 1

    @property
    def may_be_luck(self) -> bool:
        """It is fixed, but sometimes passed before too, and has now had fewer chances to fail."""
        if not (self.before and self.after):
            return False
        return self.outcome == "fixed" and self.before.unstable and len(self.after.attempts) < len(self.before.attempts)


class VerdictComparison(Comparison[Replay]):
    def __init__(self, one: Replay, other: Replay) -> None:
        super().__init__(one, other)
        before, after = ({row.case_id: row for row in run.finished_results} for run in self.sides)
        changes = [CaseChange(case_id, before.get(case_id), after.get(case_id)) for case_id in after | before]
        self.cases = sorted(changes, key=lambda change: OUTCOMES.index(change.outcome))
        self.counts = dict.fromkeys(OUTCOMES, 0) | Counter(change.outcome for change in changes)

    @property
    def trend(self) -> str:
        return WORSE if self.counts["broken"] else BETTER if self.counts["fixed"] else CANT_TELL

    @property
    def setbacks(self) -> list[str]:
        return [change.case_id for change in self.cases if change.outcome == "broken"]

    def doubts(self) -> dict[str, bool]:
        """A case that only the later run has leaves no doubt if it passes."""
        uncompared = (change for change in self.cases if change.outcome in ("undecided", "not_in_both"))
        return {
            "same_candidate": self.same_agent,
            "cases_missing": self.run.summary["done"] < self.run.total
            or any(not (change.after and change.after.verdict == Verdict.PASSED) for change in uncompared),
            "cases_edited": any(change.outcome == "fixed" and change.case_edited for change in self.cases),
            "failed_elsewhere": self._has_failed_elsewhere(),
            "fewer_attempts": any(change.may_be_luck for change in self.cases),
        }

    def _has_failed_elsewhere(self) -> bool:
        """Replaying until a run passes, or rewording the case that broke, must not make a change better."""
        passed = (change for change in self.cases if change.after and change.after.verdict == Verdict.PASSED)
        records = AttemptRecord.objects.filter(
            agent_id=self.run.agent_id,
            content_sha256=self.run.content.sha256,
            model=self.run.model_names.get("agent", ""),
            trial_model=self.run.trial_model,
            wording__in={wording(side) for change in passed for side in change.sides if side},
        )
        return not self.same_agent and any(one.standing == Standing.FAILED for one in tallies(records).values())
