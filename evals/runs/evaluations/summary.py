"""An evaluation's figures and health. They are frozen with the run when it ends."""

from collections import Counter

from evals.checks.scores import Figures, mean, rounded_down
from evals.checks.statistics import percent_interval, rate_interval, score_interval
from evals.runs.evaluations.catalog import as_criterion, is_critical
from evals.runs.evaluations.measures import had_error, score_on, values_of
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
            "resolutionRate": closings[CloseReason.RESOLVED] / known_closings if known_closings else None,
            "errorRate": figures.error_rate if results else None,
            "resolutionRateInterval": rate_interval(closings[CloseReason.RESOLVED], known_closings),
            "errorRateInterval": rate_interval(errors, len(results)),
            "meanLatencyMs": None if latency is None else round(latency),
        },
        "closings": {reason: closings[reason] for reason in CloseReason.values},
        "criteria": criteria,
    }


def _criterion(chosen: Json, results: list[EvaluationResult]) -> Json:
    kind, scores = as_criterion(chosen).type, values_of(score_on({chosen["key"]}), results)
    return chosen | {
        "type": kind,
        "critical": is_critical(chosen),
        "score": rounded_down(mean(scores)),
        "scoreInterval": percent_interval(scores) if kind == "boolean" else score_interval(scores),
        "judged": len(scores),
    }
