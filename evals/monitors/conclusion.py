"""What a check's evaluation showed, once it has ended."""

from itertools import takewhile
from statistics import fmean

from evals.checks.statistics import percent_interval, score_interval
from evals.monitors.alerts import alert
from evals.monitors.drops import LOOKS_BACK, Samples, find_drops
from evals.monitors.models import ERRORS, INCOMPLETE, RESOLUTION, SCORE, Check, Monitor, Outcome
from evals.runs.engine.models import CANCELLED, Run, Status
from evals.runs.evaluations.catalog import as_criterion
from evals.runs.evaluations.measures import Measure, had_error, resolved, score_on
from evals.runs.evaluations.models import EvaluationResult
from raiz.common.json import Json

ENOUGH = 10  # With fewer conversations on either side, seeing no drop says little.


def conclude(run: Run) -> None:
    check = Check.objects.select_related("monitor__agent").filter(evaluation_id=run.id).first()
    if check is None:
        return
    if run.error_code == CANCELLED:
        _save(check, outcome=Outcome.CANCELLED)
    elif run.status != Status.COMPLETED:
        fail(check, run.error_code, run.error_detail)
    elif run.summary["health"] == "incomplete":
        fail(check, INCOMPLETE)
    else:
        record(check, _samples(check.monitor, run.id), f"{run.model_names['judge']} {run.prompt_version}")


def fail(check: Check, code: str | None, detail: str = "") -> None:
    if _save(check, outcome=Outcome.FAILED, error_code=code, error_detail=detail):
        alert(check)


def record(check: Check, samples: Samples, judge: str) -> None:
    """A period that dropped is no yardstick, or a broken agent would look steady on its second day."""
    measured = check.monitor.checks.filter(ends_at__lt=check.ends_at, judge=judge)
    recent = list(measured.order_by("-ends_at")[:LOOKS_BACK])
    usual = [one.samples for one in recent if one.outcome != Outcome.DROP]
    drops = [{"measure": one.key, "before": one.before, "after": one.after} for one in find_drops(usual, samples)]
    is_enough = min(len(samples[SCORE]), sum(len(one[SCORE]) for one in usual)) >= ENOUGH
    quiet = Outcome.STEADY if is_enough else Outcome.TOO_FEW if usual else Outcome.BASELINE
    fields = {"judge": judge, "samples": samples, "readings": _readings(check.monitor, samples), "drops": drops}
    already_told = {drop["measure"] for one in takewhile(lambda one: one.drops, recent) for drop in one.drops}
    is_news = any(drop["measure"] not in already_told for drop in drops)
    if _save(check, outcome=Outcome.DROP if drops else quiet, error_code=None, error_detail="", **fields) and is_news:
        alert(check)


def _save(check: Check, **fields: object) -> bool:
    """False if its monitor has just been deleted."""
    vars(check).update(fields)
    return bool(Check.objects.filter(pk=check.pk).update(**fields))


def _samples(monitor: Monitor, evaluation_id: str) -> Samples:
    results = list(EvaluationResult.objects.filter(run_id=evaluation_id).only("rank", "findings", "close_reason"))
    measures: dict[str, Measure] = {
        SCORE: lambda result: result.score,
        **{one["key"]: score_on({one["key"]}) for one in monitor.criteria},
        RESOLUTION: resolved,
        ERRORS: had_error,
    }
    return {key: [value for value in map(measure, results) if value is not None] for key, measure in measures.items()}


def _readings(monitor: Monitor, samples: Samples) -> Json:
    rates = {RESOLUTION, ERRORS, *(one["key"] for one in monitor.criteria if as_criterion(one).type == "boolean")}
    readings = {}
    for key, values in samples.items():
        interval = percent_interval(values) if key in rates else score_interval(values)
        if values:
            readings[key] = {"value": round(fmean(values), 2), "interval": interval, "count": len(values)}
    return readings
