"""Two evaluations, compared measure by measure."""

from dataclasses import dataclass, replace
from functools import cached_property

from django.utils.translation import gettext as _

from evals.checks.scores import NEED_MET, fails_any, mean
from evals.checks.statistics import Difference, Interval, paired_difference, unpaired_difference
from evals.reports.comparisons.comparison import BETTER, CANT_TELL, WORSE, Comparison
from evals.runs.evaluations.catalog import CRITERIA, as_criterion, critical_keys, name_of, names_of
from evals.runs.evaluations.checks import check_names
from evals.runs.evaluations.measures import (
    Measure,
    failed_on,
    had_error,
    handed_over,
    resolved,
    score_of,
    score_on,
    values_of,
)
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from raiz.common.json import Json, dumps

PAIRED_FROM = 0.8  # The share of the smaller evaluation that the other must have too.
NEGLIGIBLE = 5
MOST_CHANGED = 5
UNREAD = "progress", "latencies", "agent_version_ids", "releases", "created_at", "finished_at"


@dataclass(frozen=True)
class Change:
    """One measure from 0 to 100, before and after."""

    key: str
    name: str
    before: float | None
    after: float | None
    estimate: Difference | None
    less_is_better: bool = False
    ruling: str | None = None  # A verdict that stands whatever the interval says.

    @property
    def difference(self) -> float | None:
        return self.estimate.value if self.estimate else None

    @property
    def interval(self) -> Interval | None:
        return self.estimate.interval if self.estimate else None

    @property
    def verdict(self) -> str:
        if self.ruling:
            return self.ruling
        if not (self.estimate and self.estimate.is_real):
            return CANT_TELL
        return BETTER if (self.estimate.value < 0) == self.less_is_better else WORSE

    @property
    def conversations_needed(self) -> int | None:
        return self.estimate.count_to_settle if self.estimate and not self.estimate.is_real else None

    @property
    def is_negligible(self) -> bool:
        return bool(self.interval and max(map(abs, self.interval)) < NEGLIGIBLE)


@dataclass(frozen=True)
class Pair:
    """One test in both evaluations, with each side's score on the criteria that applied to both."""

    before: EvaluationResult
    after: EvaluationResult
    scores: tuple[float, float]

    @property
    def difference(self) -> float:
        return self.scores[1] - self.scores[0]


class ScoreComparison(Comparison[Evaluation]):
    def __init__(self, one: Evaluation, other: Evaluation) -> None:
        super().__init__(one, other)
        self._before, self._after = (list(run.finished_results.defer(*UNREAD)) for run in self.sides)
        earlier = {_test_of(result): result for result in self._before}
        self._twins = [(earlier[test], result) for result in self._after if (test := _test_of(result)) in earlier]
        self.paired = len(self._twins) >= max(1, PAIRED_FROM * min(len(self._before), len(self._after)))
        asked_before = set(map(as_criterion, self.baseline.config["criteria"]))
        self._criteria = [chosen for chosen in self.run.config["criteria"] if as_criterion(chosen) in asked_before]
        old_checks, new_checks = (check_names(run.config.get("checks", [])) for run in self.sides)
        self._checks = {key: name for key, name in new_checks.items() if key in old_checks}
        self._scored_in_both = _judged(*self._before) & _judged(*self._after) & {one["key"] for one in self._criteria}

    @property
    def trend(self) -> str:
        return self.overall.verdict

    @property
    def setbacks(self) -> list[str]:
        return [change.key for change in self.fallen]

    def doubts(self) -> dict[str, bool]:
        old, new = self.baseline, self.run
        return {
            "different_criteria": any(len(names_of(run.config)) != len(self._shared) for run in (old, new)),
            "different_test": _tested(old) != _tested(new),
            "same_content": self.same_agent and new.kind == "simulated",
            "same_conversations": self.paired and new.kind == "live",
            "criteria_shifted": self.trend == BETTER and not self.paired and not self._rose_like_for_like(),
            "incomplete": old.is_incomplete or new.is_incomplete,
            "more_errors": self.errors.verdict == WORSE,
            "more_incidents": self.incidents.verdict == WORSE,
        }

    @cached_property
    def overall(self) -> Change:
        if self.paired:
            return _paired("score", _("Global score"), [pair.scores for pair in self._pairs])
        return self._change("score", _("Global score"), score_on(self._scored_in_both))

    @cached_property
    def criteria(self) -> list[Change]:
        return [self._criterion(chosen) for chosen in self._criteria]

    @cached_property
    def checks(self) -> list[Change]:
        """How often each held. Code does not misjudge, so any fall keeps a higher score from being called better."""
        changes = [self._change(key, name, score_of(key)) for key, name in self._checks.items()]
        return [replace(one, ruling=WORSE if _has_fallen(one) else None) for one in changes]

    @cached_property
    def resolution(self) -> Change:
        return self._change("resolutionRate", _("Resolution"), resolved)

    @cached_property
    def handoffs(self) -> Change:
        """Fewer are not better in themselves, and more are fine only if more needs were met."""
        change = replace(self._change("handoffRate", _("Hand-overs"), handed_over), less_is_better=True)
        met_more = any(one.key == NEED_MET and one.verdict == BETTER for one in self.criteria)
        return change if change.verdict == WORSE and not met_more else replace(change, ruling=CANT_TELL)

    @cached_property
    def errors(self) -> Change:
        return self._fault("errorRate", _("Error rate"), had_error, had_error)

    @cached_property
    def incidents(self) -> Change:
        """Dropping a critical criterion or check, or its mark, removes no incident."""
        shared = self._shared
        old, new = (critical_keys(run.config) for run in self.sides)
        return self._fault(
            "incidentRate",
            _("Incidents"),
            lambda result: 100 * fails_any(result.findings, (old | new) & shared),
            lambda result: 100 * fails_any(result.findings, new | (old & shared)),
        )

    @property
    def rates(self) -> list[Change]:
        return [self.resolution, self.handoffs, self.errors, self.incidents]

    @property
    def fallen(self) -> list[Change]:
        """The gravest first."""
        changes = [*reversed(self.rates), self.overall, *self.criteria, *self.checks]
        return [change for change in changes if change.verdict == WORSE]

    @property
    def risen(self) -> list[Change]:
        """The score speaks for its criteria when it rose too."""
        changes = [self.overall] if self.trend == BETTER else [*self.criteria, *self.checks, *self.rates]
        return [change for change in changes if change.verdict == BETTER]

    @property
    def changed_most(self) -> list[Pair]:
        changed = (pair for pair in self._pairs if pair.difference)
        return sorted(changed, key=lambda pair: -abs(pair.difference))[:MOST_CHANGED]

    @property
    def _shared(self) -> set[str]:
        """The keys of the criteria and checks that both have."""
        return {*(one["key"] for one in self._criteria), *self._checks}

    @cached_property
    def _pairs(self) -> list[Pair]:
        pairs = []
        for before, after in self._twins:
            old, new = map(score_on(self._scored_in_both & before.scores.keys() & after.scores.keys()), (before, after))
            if old is not None and new is not None:
                pairs.append(Pair(before, after, (old, new)))
        return pairs

    def _criterion(self, chosen: Json) -> Change:
        """One that begins to apply, and fails, has no earlier score to fall from. So its failures are counted too."""
        key, name = chosen["key"], name_of(chosen, CRITERIA)
        failures = replace(self._change(key, name, failed_on(key)), less_is_better=True)
        return replace(self._change(key, name, score_of(key)), ruling=WORSE if failures.verdict == WORSE else None)

    def _fault(self, key: str, name: str, earlier: Measure, later: Measure) -> Change:
        """Over every finished conversation. Any rise at all is worse, even one that chance could explain."""
        if len(self._twins) == len(self._before) == len(self._after):
            change = _paired(key, name, [(earlier(old) or 0, later(new) or 0) for old, new in self._twins])
        else:
            change = _unpaired(key, name, values_of(earlier, self._before), values_of(later, self._after))
        has_risen = round((change.after or 0) - (change.before or 0), 9) > 0
        return replace(change, less_is_better=True, ruling=WORSE if has_risen else None)

    def _change(self, key: str, name: str, measure: Measure) -> Change:
        if not self.paired:
            return _unpaired(key, name, values_of(measure, self._before), values_of(measure, self._after))
        measured = ((measure(before), measure(after)) for before, after in self._twins)
        return _paired(key, name, [(old, new) for old, new in measured if old is not None and new is not None])

    def _rose_like_for_like(self) -> bool:
        """Against each criterion's own average, so that it makes no difference how often a hard one applied."""
        both = self._before + self._after
        usual = {key: mean(values_of(score_of(key), both)) or 0 for key in self._scored_in_both}

        def above_usual(result: EvaluationResult) -> float | None:
            return mean(score - usual[key] for key, score in result.scores.items() if key in usual)

        return self._change("", "", above_usual).verdict == BETTER


def _has_fallen(change: Change) -> bool:
    """A check that was never decided before counts as having held."""
    return change.after is not None and round(change.after - (100 if change.before is None else change.before), 9) < 0


def _paired(key: str, name: str, pairs: list[tuple[float, float]]) -> Change:
    return Change(key, name, mean(old for old, _ in pairs), mean(new for _, new in pairs), paired_difference(pairs))


def _unpaired(key: str, name: str, before: list[float], after: list[float]) -> Change:
    return Change(key, name, mean(before), mean(after), unpaired_difference(before, after))


def _judged(*results: EvaluationResult) -> set[str]:
    return {key for result in results for key in result.scores}


def _tested(evaluation: Evaluation) -> tuple[object, ...]:
    """All that sets how hard the conversations are, other than the agent."""
    config = evaluation.config
    customers = set(map(dumps, config.get("personalities", []))), evaluation.model_names.get("customer")
    return config["origin"], config.get("behavior"), config.get("testData") or "", evaluation.has_worlds, *customers


def _test_of(result: EvaluationResult) -> str:
    """What makes two results the same test: a scenario with its personality, or a real conversation."""
    if result.scenario:
        return dumps([result.scenario["goal"], result.scenario["facts"], result.personality])
    return result.conversation_id or result.id
