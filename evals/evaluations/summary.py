from collections import Counter, defaultdict

from evals.core.scores import health, mean
from evals.evaluations.catalog import as_criterion
from evals.evaluations.models import UNSCORED, Evaluation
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
    criteria = [
        {**chosen, "type": as_criterion(chosen).type, "score": rounded(mean(judged[key])), "judged": len(judged[key])}
        for chosen in evaluation.config["criteria"]
        for key in [chosen["key"]]
    ]
    latency = mean(latency for _, _, latencies, _ in rows for latency in latencies)
    return {
        "done": len(rows),
        "score": rounded(mean(scores)),
        "health": health(mean(scores), len(scores), len(rows), map(mean, judged.values())),
        "metrics": {
            "scored": len(scores),
            "resolutionRate": closings[CloseReason.RESOLVED] / known_closings if known_closings else None,
            "errorRate": closings[CloseReason.ERROR] / len(rows) if rows else None,
            "meanLatencyMs": None if latency is None else round(latency),
        },
        "closings": {reason: closings[reason] for reason in CloseReason.values},
        "criteria": criteria,
    }


def rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 2)
