"""The table of a comparison: a row of figures for each model, and what they lead to."""

import math
from collections.abc import Sequence

from evals.checks.statistics import rate_interval
from evals.runs.model_comparisons.choice import ChoiceConclusion, ContenderMark, Entrant, choose
from evals.runs.model_comparisons.models import ModelAttempt, ModelComparison
from evals.runs.replays.models import Verdict
from raiz.common.json import Json
from raiz.llm.calls import Usage
from raiz.llm.errors import Failure
from raiz.llm.prices import Price

CONVERSATIONS = 1000
ASSUMED_REPLIES = 4  # In a conversation, for an agent with no real ones to measure.
MEASURED = ("case_id", "contender", "verdict", "error_code", "is_incident", "can_be_incident", "latencies_ms")


def summarize(run_id: str) -> Json:
    """Only the cases that every model has finished are counted, so the rows can always be compared."""
    run = ModelComparison.objects.get(pk=run_id)
    contenders = list(run.contenders.all())
    finished = run.finished_results.only("run", *MEASURED, "input_tokens", "output_tokens")
    by_case: dict[str, list[ModelAttempt]] = {}
    for attempt in finished:
        by_case.setdefault(attempt.case_id, []).append(attempt)
    whole = [attempts for attempts in by_case.values() if len(attempts) == len(contenders)]
    columns = [[attempts[one.number] for attempts in whole] for one in contenders]
    replies = run.replies_per_conversation or ASSUMED_REPLIES
    rows = [_figures(columns[one.number], run.price_list[one.resolved], replies) for one in contenders]
    summary = {"done": len(finished), "cases": len(whole), "rows": rows}
    if len(finished) < run.total:  # Stopping when the figures look good would make the test meaningless.
        return summary | {"conclusion": ChoiceConclusion.UNFINISHED, "recommended": None}
    choice = choose([Entrant([*map(_mark, one)], row["cost_usd"]) for one, row in zip(columns, rows, strict=True)])
    for row, rank in zip(rows, choice.ranks, strict=True):
        row["rank"] = rank
    return summary | {"conclusion": choice.conclusion, "recommended": choice.recommended}


def _mark(attempt: ModelAttempt) -> ContenderMark:
    passed = None if attempt.verdict == Verdict.ERROR else attempt.verdict == Verdict.PASSED
    return ContenderMark(passed, attempt.is_incident, attempt.can_be_incident)


def _figures(attempts: Sequence[ModelAttempt], price: Price | None, replies: float) -> Json:
    judged = [one for one in attempts if one.verdict != Verdict.ERROR]
    passed = sum(one.verdict == Verdict.PASSED for one in attempts)
    # A turn that broke off would look fast and cheap. One that timed out was really that slow.
    timed = [one for one in attempts if one.verdict != Verdict.ERROR or one.error_code == Failure.TIMEOUT]
    latencies = sorted(latency for one in timed for latency in one.latencies_ms)
    return {
        "passed": passed,
        "failed": len(judged) - passed,
        "errors": len(attempts) - len(judged),
        "pass_rate": passed / len(attempts) if attempts else None,
        "interval": rate_interval(passed, len(attempts)),
        "incidents": sum(one.is_incident for one in attempts),
        "p50_ms": _percentile(latencies, 50),
        "p95_ms": _percentile(latencies, 95),
        "cost_usd": _cost(judged, price, replies),
        "rank": None,
    }


def _percentile(ordered: Sequence[int], percent: int) -> int | None:
    """By nearest rank, so it is a time that some reply really took."""
    return ordered[math.ceil(len(ordered) * percent / 100) - 1] if ordered else None


def _cost(attempts: Sequence[ModelAttempt], price: Price | None, replies: float) -> float | None:
    """With no discount for the cache, which a burst of tests hits far more often than real traffic does."""
    used = sum((Usage(input_tokens=one.input_tokens, output_tokens=one.output_tokens) for one in attempts), Usage())
    turns = sum(len(one.latencies_ms) for one in attempts)
    if price is None or not (turns and used.input_tokens):  # A server that reports no tokens is not free.
        return None
    return round(price.of(used) / turns * replies * CONVERSATIONS, 6)
