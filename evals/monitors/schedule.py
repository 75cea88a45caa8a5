"""Starts one check for each period. A monitor's `due_at` says when one is owed, and a sweep looks for those."""

import logging
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from evals.monitors.conclusion import conclude_with_nothing_closed, fail
from evals.monitors.models import Monitor, MonitorCheck
from evals.runs.engine import operations as runs
from evals.runs.evaluations import live
from evals.runs.evaluations.operations.starting import free_name, is_name_taken, new_evaluation
from raiz.agents.models import Agent
from raiz.common.access import Actor
from raiz.llm.errors import Failure
from raiz.workspaces.providers import ModelNotConfigured

logger = logging.getLogger(__name__)


def start_overdue() -> None:
    overdue = Monitor.objects.filter(paused=False, due_at__lte=timezone.now())
    for monitor_id in overdue.values_list("id", flat=True):
        start_check(monitor_id)


@transaction.atomic
def start_check(monitor_id: str) -> None:
    """Check the last whole period, if it has no check. Any missed before it are skipped, and cost nothing."""
    now, monitors = timezone.now(), Monitor.objects.filter(pk=monitor_id)
    agent = Agent.objects.filter(pk__in=monitors.values("agent")).select_for_update(no_key=True).first()
    monitor = monitors.filter(paused=False, due_at__lte=now).first()
    if not (agent and monitor):
        return
    ends_at = now - (now - monitor.due_at) % monitor.period
    monitors.update(due_at=ends_at + monitor.period)
    check = monitor.checks.create(ends_at=ends_at)
    try:
        with transaction.atomic():
            _evaluate(agent, check)
    except ModelNotConfigured as refusal:
        fail(check, refusal.code)
    except Exception:
        logger.exception("Monitor %s could not start its check.", monitor_id)
        fail(check, Failure.INTERNAL)


def _evaluate(agent: Agent, check: MonitorCheck) -> None:
    config = check.monitor.config
    if drawn := live.draw(agent, config["window"], config["count"], check.ends_at):
        evaluation = new_evaluation(agent, _name(agent, check), config)
        runs.start(Actor.system(agent.workspace), evaluation, drawn)
        check.evaluation = evaluation
        check.save()
    else:
        conclude_with_nothing_closed(check)


def _name(agent: Agent, check: MonitorCheck) -> str:
    day = check.ends_at.astimezone(ZoneInfo(agent.content.timezone)).date()
    name = f"{check.monitor.name} · {day}"
    return free_name(agent, name) if is_name_taken(agent, name) else name
