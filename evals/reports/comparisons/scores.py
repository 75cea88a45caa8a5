"""Did the change help? Two evaluations, compared."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext_lazy as _

from evals.checks.scores import mean
from evals.checks.statistics import Difference, Interval, paired_difference, unpaired_difference
from evals.reports.comparisons.runs import Comparison
from evals.runs.evaluations.catalog import CRITERIA, name_of
from evals.runs.evaluations.measures import Measure, had_error, resolved, score_on
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from raiz.common.json import dumps

PAIRED_FROM = 0.8  # The share of the smaller evaluation that the other must have too.
NEGLIGIBLE = 5
MOST_CHANGED = 5
WARNINGS = {
    "different_judge": _(
        "A different judge, or a different version of its prompts, scored each one. That alone can move scores."
    ),
    "different_criteria": _("Their criteria differ. Only those that both have are compared."),
    "different_test": _("They test different things, so a difference may not come from the agent."),
    "same_content": _("Both tested the same agent, so a difference comes from chance, the customers or the model."),
    "incomplete": _("Too many conversations have no score, and they may be the hard ones. There is no verdict."),
    "more_errors": _("More conversations ended in an error, and those have no score. The rest cannot make it better."),
}


@dataclass(frozen=True)
class Change:
    """One measure from 0 to 100, before and after."""

    key: str
    name: str
    before: float | None
    after: float | None
    estimate: Difference | None
    less_is_better: bool = False

    @property
    def difference(self) -> float | None:
        return self.estimate.value if self.estimate else None

    @property
    def interval(self) -> Interval | None:
        return self.estimate.interval if self.estimate else None

    @property
    def verdict(self) -> str:
        if not (self.estimate and self.estimate.is_real):
            return "cant_tell"
        return "better" if (self.estimate.value < 0) == self.less_is_better else "worse"

    @property
    def conversations_needed(self) -> int | None:
        return self.estimate.count_to_settle if self.estimate and not self.estimate.is_real else None

    @property
    def is_negligible(self) -> bool:
        return bool(self.interval and max(map(abs, self.interval)) < NEGLIGIBLE)


@dataclass(frozen=True)
class Pair:
    before: EvaluationResult
    after: EvaluationResult
    difference: float


class ScoreComparison(Comparison):
    def __init__(self, baseline: Evaluation, evaluation: Evaluation) -> None:
        super().__init__(baseline, evaluation)
        self._evaluations = baseline, evaluation
        self._before, self._after = (list(one.finished_results.defer("progress")) for one in (baseline, evaluation))
        earlier = {_test_of(result): result for result in self._before}
        self._pairs = [(earlier[test], result) for result in self._after if (test := _test_of(result)) in earlier]
        self.paired = len(self._pairs) >= max(1, PAIRED_FROM * min(len(self._before), len(self._after)))
        self._criteria = [one for one in evaluation.config["criteria"] if one in baseline.config["criteria"]]

    @cached_property
    def overall(self) -> Change:
        return self._change("score", str(_("Global score")), self._shared_score)

    @cached_property
    def criteria(self) -> list[Change]:
        return [self._change(one["key"], name_of(one, CRITERIA), score_on({one["key"]})) for one in self._criteria]

    @cached_property
    def resolution(self) -> Change:
        return self._change("resolutionRate", str(_("Resolution")), resolved)

    @cached_property
    def errors(self) -> Change:
        return self._change("errorRate", str(_("Error rate")), had_error, less_is_better=True)

    @property
    def verdict(self) -> str:
        if "incomplete" in self.warnings or ("more_errors" in self.warnings and self.overall.verdict == "better"):
            return "cant_tell"
        return self.overall.verdict

    @cached_property
    def warnings(self) -> list[str]:
        old, new = self._evaluations
        holds = {
            "different_judge": self.different_judge,
            "different_criteria": any(len(one.config["criteria"]) != len(self._criteria) for one in (old, new)),
            "different_test": any(
                old.config.get(part) != new.config.get(part) for part in ("origin", "behavior", "personalities")
            ),
            "same_content": old.stored_id == new.stored_id and old.kind == new.kind == "simulated",
            "incomplete": "incomplete" in (old.health, new.health),
            "more_errors": self.errors.verdict == "worse",
        }
        return [code for code in WARNINGS if holds[code]]

    @property
    def explained_warnings(self) -> list[dict[str, str]]:
        return [{"code": code, "message": str(WARNINGS[code])} for code in self.warnings]

    @cached_property
    def changed_most(self) -> list[Pair]:
        scored = (
            (before, after, self._shared_score(before), self._shared_score(after)) for before, after in self._pairs
        )
        pairs = [
            Pair(before, after, new - old) for before, after, old, new in scored if old is not None and new is not None
        ]
        return sorted((pair for pair in pairs if pair.difference), key=lambda pair: -abs(pair.difference))[
            :MOST_CHANGED
        ]

    def _shared_score(self, result: EvaluationResult) -> float | None:
        return score_on({one["key"] for one in self._criteria})(result)

    def _change(self, key: str, name: str, measure: Measure, *, less_is_better: bool = False) -> Change:
        if self.paired:
            measured = ((measure(before), measure(after)) for before, after in self._pairs)
            pairs = [(old, new) for old, new in measured if old is not None and new is not None]
            before, after, estimate = [old for old, _ in pairs], [new for _, new in pairs], paired_difference(pairs)
        else:
            before, after = ([v for v in map(measure, side) if v is not None] for side in (self._before, self._after))
            estimate = unpaired_difference(before, after)
        return Change(key, name, mean(before), mean(after), estimate, less_is_better)


def _test_of(result: EvaluationResult) -> str:
    """What makes two results the same test: a scenario with its personality, or a real conversation."""
    if result.scenario:
        return dumps([result.scenario["goal"], result.scenario["facts"], result.personality])
    return result.conversation_id or result.id
