"""Lays a trend out in percentages, so that the chart fills any width and its text keeps its size."""

import math
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from evals.monitors.trend import Point, Trend
from raiz.agents.models import AgentVersion

STEP = 20
MOST_DATES = 4
MARGIN = 3
LABEL_WIDTH = 8  # Versions closer than this share a label.


@dataclass(frozen=True)
class Dot:
    point: Point
    x: float
    y: float | None
    bar: tuple[float, float] | None


class Chart:
    def __init__(self, trend: Trend) -> None:
        self.trend = trend
        values = [end for one in trend.points if one.value is not None for end in one.interval or [one.value]]
        self.has_values = bool(values)
        # Never less than two steps, or noise would look like a cliff.
        self._low = min(STEP * math.floor(min(values, default=0) / STEP), 100 - 2 * STEP)
        self._high = max(STEP * math.ceil(max(values, default=100) / STEP), self._low + 2 * STEP)
        self.levels = [(level, self._y(level)) for level in range(self._low, self._high + 1, STEP)]
        self.dots = [self._dot(point) for point in trend.points]
        self.dates = self.dots[:: -math.ceil(len(self.dots) / MOST_DATES)]
        self.versions = [(version, self._x(version.created_at)) for version in trend.versions]

    @property
    def segments(self) -> list[tuple[Dot, Dot]]:
        """The line breaks where the judge changed, as its scores are not comparable."""
        scored = pairwise(dot for dot in self.dots if dot.y is not None)
        return [(one, other) for one, other in scored if one.point.check.judge == other.point.check.judge]

    @property
    def version_labels(self) -> list[tuple[list[AgentVersion], float]]:
        labels: list[tuple[list[AgentVersion], float]] = []
        for version, x in self.versions:
            if labels and x - labels[-1][1] < LABEL_WIDTH:
                labels[-1][0].append(version)
            else:
                labels.append(([version], x))
        return labels

    def _dot(self, point: Point) -> Dot:
        bar = (self._y(point.interval[0]), self._y(point.interval[1])) if point.interval else None
        return Dot(point, self._x(point.check.ends_at), None if point.value is None else self._y(point.value), bar)

    def _x(self, time: datetime) -> float:
        share = (time - self.trend.starts_at) / (self.trend.ends_at - self.trend.starts_at)
        return round(MARGIN + (100 - 2 * MARGIN) * share, 2)

    def _y(self, value: float) -> float:
        return round(100 * (self._high - value) / (self._high - self._low), 2)
