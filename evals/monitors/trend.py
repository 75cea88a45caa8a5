"""One measure of a monitor over time, beside the versions that were published meanwhile."""

from dataclasses import dataclass

from django.utils import timezone

from evals.checks.statistics import Interval
from evals.monitors.models import Monitor, MonitorCheck
from raiz.agents.models import AgentVersion

MOST_POINTS = 45


@dataclass(frozen=True)
class Point:
    check: MonitorCheck
    dropped: bool
    value: float | None = None
    interval: Interval | None = None
    count: int = 0


class Trend:
    def __init__(self, monitor: Monitor, measure: str) -> None:
        self.monitor, self.measure, self.name = monitor, measure, monitor.measures[measure]
        checks = monitor.checks.defer("samples").order_by("-ends_at")[:MOST_POINTS]
        self.points = [
            Point(check, any(drop["measure"] == measure for drop in check.drops), **check.readings.get(measure, {}))
            for check in reversed(checks)
        ]
        self.starts_at, self.ends_at = self.points[0].check.starts_at, timezone.now()
        published = AgentVersion.objects.filter(agent_id=monitor.agent_id, created_at__gte=self.starts_at)
        self.versions = list(published.order_by("number"))
