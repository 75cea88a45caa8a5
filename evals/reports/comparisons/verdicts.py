"""Two replays, compared case by case."""

from collections import Counter
from dataclasses import dataclass

from evals.cases.models import wording
from evals.reports.comparisons.runs import Comparison
from evals.runs.replays.models import Replay, ReplayResult, Verdict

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


class VerdictComparison(Comparison):
    def __init__(self, baseline: Replay, run: Replay) -> None:
        super().__init__(baseline, run)
        before, after = ({result.case_id: result for result in one.finished_results} for one in (baseline, run))
        changes = [CaseChange(case_id, before.get(case_id), after.get(case_id)) for case_id in after | before]
        self.cases = sorted(changes, key=lambda change: OUTCOMES.index(change.outcome))
        self.counts = dict.fromkeys(OUTCOMES, 0) | Counter(change.outcome for change in changes)
