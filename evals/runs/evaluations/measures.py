"""What one conversation adds to a figure, from 0 to 100. None where it is left out."""

from collections.abc import Callable

from evals.checks.scores import mean
from evals.runs.evaluations.models import EvaluationResult
from raiz.conversations.models import CloseReason

Measure = Callable[[EvaluationResult], float | None]


def score_on(keys: set[str]) -> Measure:
    return lambda result: mean(finding["score"] for finding in result.findings if finding["key"] in keys)


def resolved(result: EvaluationResult) -> float | None:
    return None if result.close_reason == CloseReason.UNKNOWN else 100 * (result.close_reason == CloseReason.RESOLVED)


def ended_in_error(result: EvaluationResult) -> float:
    return 100 * (result.close_reason in (CloseReason.ERROR, None))
