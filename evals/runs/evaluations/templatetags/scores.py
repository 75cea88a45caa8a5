"""How scores, rates and their intervals read on a page."""

import math
from collections.abc import Sequence

from django import template
from django.template.defaultfilters import floatformat

from evals.checks.scores import CRITICAL_BELOW, CRITICAL_ERROR_RATE, HEALTHY_FROM, TOLERATED_ERROR_RATE, WEAK_BELOW

register = template.Library()

PERCENT = "\N{NO-BREAK SPACE}%"
# Whole numbers that mean something else than the values just under them, or just over them.
NEVER_ROUNDED_UP_TO = {round(100 * CRITICAL_ERROR_RATE), CRITICAL_BELOW, WEAK_BELOW, HEALTHY_FROM, 100}
NEVER_ROUNDED_DOWN_TO = {0, round(100 * TOLERATED_ERROR_RATE)}


@register.filter
def points(score: float | None) -> str:
    """A whole number, unless that would cross a threshold: 79.75 reads as 79.7, and 5.04 as 5.1."""
    if score is None:
        return "—"
    score = round(score, 6)
    whole = math.floor(score + 0.5)
    if score < whole and whole in NEVER_ROUNDED_UP_TO:
        return floatformat(math.floor(10 * score) / 10, 1)
    if score > whole and whole in NEVER_ROUNDED_DOWN_TO:
        return floatformat(math.ceil(10 * score) / 10, 1)
    return str(whole)


@register.filter
def percent(rate: float | None) -> str:
    return "—" if rate is None else points(100 * rate) + PERCENT


@register.filter
def points_range(interval: Sequence[float]) -> str:
    """Nothing is decided by the ends of a score's interval, so they are plainly rounded."""
    return "–".join(floatformat(end, 0) for end in interval)


@register.filter
def percent_range(interval: Sequence[float]) -> str:
    return points_range([100 * end for end in interval]) + PERCENT


@register.filter
def signed(difference: float) -> str:
    """Only no difference reads as 0: a verdict hangs on which side of it an interval ends."""
    size = points(abs(difference))
    return size if size == "0" else ("+" if difference > 0 else "\N{MINUS SIGN}") + size


@register.filter
def minus(value: float, other: float) -> float:
    return value - other


@register.filter
def score_tone(score: float | None) -> str:
    if score is None:
        return "neutral"
    score = round(score, 6)
    return "danger" if score < CRITICAL_BELOW else "warning" if score < HEALTHY_FROM else "success"


@register.filter
def health_tone(health: str | None) -> str:
    return {"healthy": "success", "improvable": "warning", "critical": "danger"}.get(health or "", "neutral")


@register.filter
def closing_tone(reason: str) -> str:
    return {"resolved": "success", "handoff": "info", "abandoned": "warning", "error": "danger"}.get(reason, "neutral")


@register.filter
def verdict_tone(verdict: str) -> str:
    return {"better": "success", "worse": "danger"}.get(verdict, "neutral")
