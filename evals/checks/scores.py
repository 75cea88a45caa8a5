"""From findings to scores. What was not judged is left out and counted, never taken for a zero."""

from collections.abc import Iterable
from statistics import fmean
from typing import Literal, TypedDict

LEAST_SCORED_SHARE = 0.8
CRITICAL_BELOW = 50
HEALTHY_FROM = 80


class Finding(TypedDict):
    key: str
    status: Literal["judged", "not_applicable", "error"]
    score: int | None
    reason: str | None
    evidence: list[str]


def not_judged(key: str) -> Finding:
    return Finding(key=key, status="error", score=None, reason=None, evidence=[])


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def health(score: float | None, scored: int, finished: int, criterion_scores: Iterable[float | None]) -> str | None:
    if not finished:
        return None
    if score is None or scored / finished < LEAST_SCORED_SHARE:
        return "incomplete"
    if score < CRITICAL_BELOW:
        return "critical"
    if score < HEALTHY_FROM or any(one is not None and one < CRITICAL_BELOW for one in criterion_scores):
        return "improvable"
    return "healthy"
