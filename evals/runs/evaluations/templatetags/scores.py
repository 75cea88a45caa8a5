"""How scores, rates and their intervals read on a page."""

from collections.abc import Sequence

from django import template
from django.template.defaultfilters import floatformat

from evals.checks.scores import CRITICAL_BELOW, HEALTHY_FROM

register = template.Library()

PERCENT = "\N{NO-BREAK SPACE}%"


@register.filter
def points(score: float | None) -> str:
    return "—" if score is None else floatformat(score, 0)


@register.filter
def percent(rate: float | None) -> str:
    return "—" if rate is None else points(100 * rate) + PERCENT


@register.filter
def points_range(interval: Sequence[float]) -> str:
    return "–".join(map(points, interval))


@register.filter
def percent_range(interval: Sequence[float]) -> str:
    return points_range([100 * end for end in interval]) + PERCENT


@register.filter
def signed(difference: float) -> str:
    return f"{round(difference):+}".replace("-", "\N{MINUS SIGN}") if round(difference) else "0"


@register.filter
def minus(value: float, other: float) -> float:
    return value - other


@register.filter
def score_tone(score: float | None) -> str:
    if score is None:
        return "neutral"
    return "danger" if score < CRITICAL_BELOW else "warning" if score < HEALTHY_FROM else "success"


@register.filter
def closing_tone(reason: str) -> str:
    return {"resolved": "success", "handoff": "info", "abandoned": "warning", "error": "danger"}.get(reason, "neutral")


@register.filter
def verdict_tone(verdict: str) -> str:
    return {"better": "success", "worse": "danger"}.get(verdict, "neutral")
