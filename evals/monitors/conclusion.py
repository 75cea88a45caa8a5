"""What a check's evaluation showed, once it has ended."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile
from statistics import NormalDist, fmean

from evals.checks.scores import CRITICAL_ERROR_RATE, Health, mean, rounded_down
from evals.checks.statistics import percent_interval, score_interval, unpaired_difference
from evals.monitors.alerts import alert
from evals.monitors.models import (
    CHECK_UNDECIDED,
    ERRORS,
    HANDOFFS,
    INCOMPLETE,
    NO_REPLIES,
    RESOLUTION,
    SCORE,
    Monitor,
    MonitorCheck,
    MonitorOutcome,
)
from evals.reports.comparisons.scores import NEGLIGIBLE, Change
from evals.runs.engine.models import CANCELLED, Run, RunStatus
from evals.runs.evaluations import live
from evals.runs.evaluations.catalog import as_criterion, names_of
from evals.runs.evaluations.checks import is_check
from evals.runs.evaluations.measures import Measure, had_error, handed_over, resolved, score_of, values_of
from evals.runs.evaluations.models import Evaluation
from raiz.common.json import Json

ENOUGH = 10  # With fewer conversations on either side, seeing no drop says little.

Samples = Mapping[str, Sequence[float]]  # By measure: each conversation's value, from 0 to 100.

# A comparison is made once, and this one every day on every measure: at 95% it would cry wolf most weeks.
FALSE_ALARMS = 0.025  # The most for each check, shared among its measures.
LOOKS_BACK = 8


def conclude(run: Run) -> None:
    check = MonitorCheck.objects.select_related("monitor__agent").filter(evaluation_id=run.id).first()
    if check is None or not isinstance(run, Evaluation):
        return
    causes = run.health_causes if run.health == Health.CRITICAL else []
    cause = next(iter(causes), None) or _replies_are_failing(check)
    broken = {one["key"]: one["failed"] for one in run.summary.get("checks", []) if one["failed"]}
    _save(check, health=run.health, incidents=run.summary["metrics"]["incidents"], broken=broken, critical_cause=cause)
    if run.error_code == CANCELLED:
        if (
            _save(check, outcome=MonitorOutcome.CRITICAL if check.incidents else MonitorOutcome.CANCELLED)
            and check.incidents
        ):
            alert(check)
    elif run.status != RunStatus.COMPLETED:
        fail(check, run.error_code, run.error_detail)
    elif "few_scored" in run.health_causes:
        fail(check, INCOMPLETE)
    else:
        judge, is_blind = f"{run.model_names['judge']} {run.prompt_version}", "undecided_check" in run.health_causes
        record(check, _samples(run), judge, CHECK_UNDECIDED if is_blind else None)


def conclude_with_nothing_closed(check: MonitorCheck) -> None:
    """An agent that is down leaves nothing to score, which must not pass for a quiet day."""
    cause = _replies_are_failing(check)
    written = live.written_in(check.monitor.agent, check.starts_at, check.ends_at)
    if cause and not written.filter(has_reply=True).exists():
        fail(check, NO_REPLIES)
    elif (
        _save(check, outcome=MonitorOutcome.CRITICAL if cause else MonitorOutcome.EMPTY, critical_cause=cause) and cause
    ):
        alert(check)


def fail(check: MonitorCheck, code: str | None, detail: str = "") -> None:
    if _save(check, outcome=MonitorOutcome.FAILED, error_code=code, error_detail=detail):
        alert(check)


def record(check: MonitorCheck, samples: Samples, judge: str, error_code: str | None = None) -> None:
    """A period that dropped is no yardstick, or a broken agent would look steady on its second day.

    With an `error_code` the figures are kept, and the period alerts whatever they say.
    """
    measured = check.monitor.checks.filter(ends_at__lt=check.ends_at, judge=judge)
    recent = list(measured.order_by("-ends_at")[:LOOKS_BACK])
    usual = [one.samples for one in recent if one.outcome != MonitorOutcome.DROP]
    # Measures share one chance of a false alarm, so checks go apart: they must not make other falls harder to see.
    judged = {key: values for key, values in samples.items() if not is_check(key)}
    checked = {key: values for key, values in samples.items() if is_check(key)}
    fallen = [one for family in (judged, checked) if family for one in find_drops(usual, family)]
    drops = [{"measure": one.key, "before": one.before, "after": one.after} for one in fallen]
    is_enough = min(len(samples[SCORE]), sum(len(one[SCORE]) for one in usual)) >= ENOUGH
    quiet = MonitorOutcome.STEADY if is_enough else MonitorOutcome.TOO_FEW if usual else MonitorOutcome.BASELINE
    outcome = (
        MonitorOutcome.DROP
        if drops
        else MonitorOutcome.CRITICAL
        if check.critical_cause
        else MonitorOutcome.FAILED
        if error_code
        else quiet
    )
    fields = {"judge": judge, "samples": samples, "readings": _readings(check.monitor, samples), "drops": drops}
    already_told = {drop["measure"] for one in takewhile(lambda one: one.drops, recent) for drop in one.drops}
    is_news = check.critical_cause or error_code or any(drop["measure"] not in already_told for drop in drops)
    if _save(check, outcome=outcome, error_code=error_code, error_detail="", **fields) and is_news:
        alert(check)


def _replies_are_failing(check: MonitorCheck) -> str | None:
    """Counts open conversations too: after a failed turn one waits for the team, and no evaluation can draw it."""
    written = live.written_in(check.monitor.agent, check.starts_at, check.ends_at)
    failed = written.filter(live.has_failed_turn()).count()
    return "many_errors" if failed and failed / written.count() >= CRITICAL_ERROR_RATE else None


def _save(check: MonitorCheck, **fields: object) -> bool:
    """False if its monitor has just been deleted."""
    vars(check).update(fields)
    return bool(MonitorCheck.objects.filter(pk=check.pk).update(**fields))


def _samples(evaluation: Evaluation) -> Samples:
    results = list(evaluation.finished_results.defer("progress"))
    measures: dict[str, Measure] = {
        SCORE: lambda result: result.score,
        **{key: score_of(key) for key in names_of(evaluation.config)},
        RESOLUTION: resolved,
        HANDOFFS: handed_over,
        ERRORS: had_error,
    }
    return {key: values_of(measure, results) for key, measure in measures.items()}


def _readings(monitor: Monitor, samples: Samples) -> Json:
    booleans = (one["key"] for one in monitor.criteria if as_criterion(one).type == "boolean")
    rates = {RESOLUTION, HANDOFFS, ERRORS, *booleans, *filter(is_check, samples)}
    return {
        key: {
            "value": rounded_down(mean(values)),
            "interval": percent_interval(values) if key in rates else score_interval(values),
            "count": len(values),
        }
        for key, values in samples.items()
        if values
    }


def find_drops(earlier: Sequence[Samples], latest: Samples) -> list[Change]:
    """The measures in which a period is really worse than those before it."""
    confidence = 1 - 2 * FALSE_ALARMS / len(latest)  # Only one side of each interval can alarm.
    drops = []
    for key, after in latest.items():
        before = [value for samples in earlier for value in samples.get(key, ())]
        estimate = unpaired_difference(before, after, confidence)
        if estimate and abs(estimate.value) >= max(NEGLIGIBLE, _usual_swing(before, len(after), confidence)):
            change = Change(key, key, fmean(before), fmean(after), estimate, less_is_better=key in (ERRORS, HANDOFFS))
            if change.verdict == "worse":
                drops.append(change)
    return drops


def _usual_swing(before: Sequence[float], count: int, confidence: float) -> float:
    """How far a period strays by chance. Where little ever goes well, one in which nothing did looks too certain."""
    spread = math.dist(before, [fmean(before)] * len(before)) / math.sqrt(len(before))
    return NormalDist().inv_cdf((1 + confidence) / 2) * spread * math.sqrt(1 / count + 1 / len(before))
