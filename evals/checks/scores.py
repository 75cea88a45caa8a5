"""From findings to scores and health. What was not judged is left out and counted, never taken for a zero."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import Literal, TypedDict

CRITICAL_BELOW = 50
WEAK_BELOW = 70  # Worth a look, where a minor slip scores 75.
HEALTHY_FROM = 80
LEAST_SCORED_SHARE = 0.8
LEAST_EXERCISED_SHARE = 0.5
TOLERATED_ERROR_RATE = 0.05
CRITICAL_ERROR_RATE = 0.25
NEED_MET = "need_met"


class Finding(TypedDict):
    key: str
    status: Literal["judged", "not_applicable", "error"]
    score: int | None
    reason: str | None
    evidence: list[str]


class Health(StrEnum):
    INCOMPLETE = "incomplete"
    CRITICAL = "critical"
    IMPROVABLE = "improvable"
    HEALTHY = "healthy"


@dataclass(frozen=True)
class Figures:
    """All that an evaluation's health depends on. This is the only place that decides it."""

    total: int  # The conversations that it set out to score, finished or not.
    scored: int
    score: float | None
    criteria: Mapping[str, float | None]  # Each one's score, by key.
    incidents: int = 0
    error_rate: float = 0
    exercised_share: float | None = None  # Of conversations that put the behaviour to the test. None when unknown.
    broken_checks: int = 0  # Code checks that some conversation broke.
    undecided_checks: int = 0  # Those that could not be decided somewhere, or that nothing put to the test.

    @property
    def health(self) -> Health:
        return next(iter(self.causes.values()), Health.HEALTHY)

    @property
    def causes(self) -> dict[str, Health]:
        """Every rule that holds, with the health that it gives. The first one decides."""
        exercised = self.exercised_share
        rules = [
            ("incidents", Health.CRITICAL, self.incidents > 0),
            ("many_errors", Health.CRITICAL, self.error_rate >= CRITICAL_ERROR_RATE),
            ("few_scored", Health.INCOMPLETE, not self.scored or self.scored / self.total < LEAST_SCORED_SHARE),
            ("few_exercised", Health.INCOMPLETE, exercised is not None and exercised < LEAST_EXERCISED_SHARE),
            ("very_low_score", Health.CRITICAL, fails(self.score)),
            ("undecided_check", Health.INCOMPLETE, self.undecided_checks > 0),
            ("low_score", Health.IMPROVABLE, _is_under(self.score, HEALTHY_FROM) and not fails(self.score)),
            ("failing_criterion", Health.IMPROVABLE, any(map(fails, self.criteria.values()))),
            ("needs_unmet", Health.IMPROVABLE, _is_under(self.criteria.get(NEED_MET), HEALTHY_FROM)),
            ("broken_check", Health.IMPROVABLE, self.broken_checks > 0),
            ("some_errors", Health.IMPROVABLE, TOLERATED_ERROR_RATE < self.error_rate < CRITICAL_ERROR_RATE),
        ]
        return {cause: health for cause, health, holds in rules if holds}


def not_judged(key: str) -> Finding:
    return Finding(key=key, status="error", score=None, reason=None, evidence=[])


def fails(score: float | None) -> bool:
    return _is_under(score, CRITICAL_BELOW)


def fails_any(findings: Iterable[Finding], keys: Collection[str]) -> bool:
    return any(finding["key"] in keys and fails(finding["score"]) for finding in findings)


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def rounded_down(score: float | None) -> float | None:
    """To two decimals, so that 79.996 stays under 80. The first rounding removes floating-point noise."""
    return None if score is None else math.floor(round(100 * score, 6)) / 100


def _is_under(score: float | None, limit: float) -> bool:
    return score is not None and score < limit
