"""An evaluation's figures and health. They are frozen with the run when it ends."""

from collections import Counter

from evals.checks.scores import Figures, mean, rounded_down
from evals.checks.statistics import percent_interval, rate_interval, score_interval
from evals.runs.evaluations.catalog import as_criterion, is_critical
from evals.runs.evaluations.checks import by_key, written
from evals.runs.evaluations.measures import had_error, handed_over, release_key, score_of, values_of
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from raiz.common.json import Json
from raiz.conversations.models import CloseReason


def summarize(evaluation: Evaluation) -> Json:
    results = list(evaluation.finished_results.defer("progress", "scenario"))
    scores = values_of(lambda result: result.score, results)
    closings = Counter(result.close_reason or CloseReason.ERROR for result in results)
    known_closings = len(results) - closings[CloseReason.UNKNOWN]
    errors = sum(bool(had_error(result)) for result in results)
    criteria = [_criterion(chosen, results) for chosen in evaluation.config["criteria"]]
    checks = [_check(key, one, results) for key, one in by_key(evaluation.config.get("checks", [])).items()]
    latency = mean(latency for result in results for latency in result.latencies)
    ruled = [result.exercised for result in results if result.exercised is not None]
    figures = Figures(
        total=evaluation.total,
        scored=len(scores),
        score=rounded_down(mean(scores)),
        criteria={one["key"]: one["score"] for one in criteria},
        incidents=sum(result.is_incident for result in results),
        error_rate=errors / len(results) if results else 0,
        exercised_share=sum(ruled) / len(results) if ruled else None,
        broken_checks=sum(one["failed"] > 0 for one in checks),
        undecided_checks=sum(one["errors"] > 0 or not one["judged"] for one in checks) if results else 0,
    )
    return {
        "done": len(results),
        "score": figures.score,
        "scoreInterval": score_interval(scores),
        "health": figures.health,
        "healthCauses": list(figures.causes),
        "metrics": {
            "scored": figures.scored,
            "incidents": figures.incidents,
            "exercised": sum(ruled) if ruled else None,
            "resolvedUnmet": sum(result.is_resolved_unmet for result in results),
            "handedOver": sum(bool(handed_over(result)) for result in results),
            "resolutionRate": closings[CloseReason.RESOLVED] / known_closings if known_closings else None,
            "errorRate": figures.error_rate if results else None,
            "resolutionRateInterval": rate_interval(closings[CloseReason.RESOLVED], known_closings),
            "errorRateInterval": rate_interval(errors, len(results)),
            "meanLatencyMs": None if latency is None else round(latency),
        },
        "closings": {reason: closings[reason] for reason in CloseReason.values},
        "criteria": criteria,
        "releases": _by_release(results) if any(result.releases for result in results) else [],
        "checks": checks,
    }


def _by_release(results: list[EvaluationResult]) -> list[Json]:
    """A conversation in which two releases replied counts for that pair, and for neither alone."""
    groups: dict[tuple[str, ...], list[EvaluationResult]] = {}
    for result in results:
        groups.setdefault(tuple(result.releases), []).append(result)
    return [
        {
            "key": release_key(labels),
            "releases": list(labels),
            "done": len(group),
            "scored": len(scores := values_of(lambda result: result.score, group)),
            "score": rounded_down(mean(scores)),
            "scoreInterval": score_interval(scores),
            "incidents": sum(result.is_incident for result in group),
            "errorRate": sum(bool(had_error(result)) for result in group) / len(group),
        }
        for labels, group in sorted(groups.items())
    ]


def _criterion(chosen: Json, results: list[EvaluationResult]) -> Json:
    kind, scores = as_criterion(chosen).type, values_of(score_of(chosen["key"]), results)
    return chosen | {
        "type": kind,
        "critical": is_critical(chosen),
        "score": rounded_down(mean(scores)),
        "scoreInterval": percent_interval(scores) if kind == "boolean" else score_interval(scores),
        "judged": len(scores),
    }


def _check(key: str, listed: Json, results: list[EvaluationResult]) -> Json:
    scores = values_of(score_of(key), results)
    return {
        "key": key,
        "check": written(listed),
        "critical": bool(listed.get("critical")),
        "judged": len(scores),
        "failed": scores.count(0),
        "errors": sum(one["key"] == key and one["status"] == "error" for result in results for one in result.findings),
    }
