from collections import Counter, defaultdict

from evals.checks.scores import health, mean
from evals.checks.statistics import percent_interval, rate_interval, score_interval
from evals.runs.evaluations.catalog import as_criterion
from evals.runs.evaluations.models import UNSCORED, Evaluation
from raiz.common.json import Json
from raiz.conversations.models import CloseReason


def summarize(evaluation: Evaluation) -> Json:
    rows = list(evaluation.finished_results.values_list("rank", "close_reason", "latencies", "findings"))
    scores = [rank for rank, *_ in rows if rank != UNSCORED]
    closings = Counter(reason or CloseReason.ERROR for _, reason, *_ in rows)
    known_closings = len(rows) - closings[CloseReason.UNKNOWN]
    judged = defaultdict(list)
    for *_, findings in rows:
        for finding in findings:
            if finding["status"] == "judged":
                judged[finding["key"]].append(finding["score"])
    criteria = [_criterion(chosen, judged[chosen["key"]]) for chosen in evaluation.config["criteria"]]
    latency = mean(latency for _, _, latencies, _ in rows for latency in latencies)
    return {
        "done": len(rows),
        "score": rounded(mean(scores)),
        "scoreInterval": score_interval(scores),
        "health": health(mean(scores), len(scores), len(rows), map(mean, judged.values())),
        "metrics": {
            "scored": len(scores),
            "resolutionRate": closings[CloseReason.RESOLVED] / known_closings if known_closings else None,
            "errorRate": closings[CloseReason.ERROR] / len(rows) if rows else None,
            "resolutionRateInterval": rate_interval(closings[CloseReason.RESOLVED], known_closings),
            "errorRateInterval": rate_interval(closings[CloseReason.ERROR], len(rows)),
            "meanLatencyMs": None if latency is None else round(latency),
        },
        "closings": {reason: closings[reason] for reason in CloseReason.values},
        "criteria": criteria,
    }


def _criterion(chosen: Json, scores: list[int]) -> Json:
    kind = as_criterion(chosen).type
    interval = percent_interval(scores) if kind == "boolean" else score_interval(scores)
    return {**chosen, "type": kind, "score": rounded(mean(scores)), "scoreInterval": interval, "judged": len(scores)}


def rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 2)
