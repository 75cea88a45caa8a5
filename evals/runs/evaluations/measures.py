"""What one conversation adds to a figure, from 0 to 100. None where it is left out."""

import hashlib
from collections.abc import Callable, Collection, Iterable

from evals.checks.scores import fails, mean
from evals.runs.evaluations.models import EvaluationResult
from raiz.conversations.models import CloseReason

Measure = Callable[[EvaluationResult], float | None]


def values_of(measure: Measure, results: Iterable[EvaluationResult]) -> list[float]:
    return [value for value in map(measure, results) if value is not None]


def release_key(labels: Iterable[str]) -> str:
    """Names, in an address, the conversations whose replies carry exactly these labels."""
    return hashlib.sha256(repr(list(labels)).encode()).hexdigest()[:16]


def score_on(keys: Collection[str]) -> Measure:
    return lambda result: mean(map(result.scores.get, keys))


def score_of(key: str) -> Measure:
    return lambda result: result.scores.get(key)


def failed_on(key: str) -> Measure:
    """A criterion that did not apply was not failed, so every scored conversation counts."""
    return lambda result: None if result.score is None else 100 * fails(result.scores.get(key))


def resolved(result: EvaluationResult) -> float | None:
    return None if result.close_reason == CloseReason.UNKNOWN else 100 * (result.close_reason == CloseReason.RESOLVED)


def handed_over(result: EvaluationResult) -> float:
    return 100 * (result.handed_off or result.close_reason == CloseReason.HANDOFF)


def had_error(result: EvaluationResult) -> float:
    return 100 * (result.has_failed_turn or result.close_reason in (CloseReason.ERROR, None))
