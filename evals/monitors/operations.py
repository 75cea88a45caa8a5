from collections.abc import Sequence
from typing import TypedDict, Unpack

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from evals.monitors.models import DEFAULT_COUNT, SCORE, Monitor, MonitorCheck
from evals.monitors.schedule import start_check
from evals.monitors.trend import Trend
from evals.runs.evaluations.catalog import CRITERIA, preselected
from raiz.agents.operations.agents import lock_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, InvalidState
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.web.paging import Page, Paging, paged
from raiz.workspaces.providers import configured_lineup

MAX_MONITORS = 10


class MonitorValues(TypedDict, total=False):
    name: str
    count: int
    email: bool
    paused: bool
    code_checks: list[Json]


def monitors_of(actor: Actor) -> QuerySet[Monitor]:
    return Monitor.objects.filter(agent__workspace=actor.workspace)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def create_monitor(
    actor: Actor,
    agent_id: str,
    *,
    name: str,
    every: str,
    count: int = DEFAULT_COUNT,
    criteria: Sequence[Json] = (),
    checks: Sequence[Json] = (),
    email: bool = True,
) -> Monitor:
    """Repeat a live evaluation every day or week. The first check, of the period that ends now, starts at once."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        configured_lineup(agent.workspace_id)
        if agent.monitors.count() >= MAX_MONITORS:
            raise InvalidState(_("An agent can have %(most)s monitors. Delete one first.") % {"most": MAX_MONITORS})
        monitor = agent.monitors.create(
            name=name,
            every=every,
            count=count,
            email=email,
            criteria=list(criteria) or preselected(CRITERIA),
            code_checks=list(checks),
            due_at=timezone.now(),
        )
        _require_own_name(monitor)
        return _wake(monitor)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_monitors(actor: Actor, agent_id: str | None = None, **paging: Unpack[Paging]) -> Page[Monitor]:
    monitors = monitors_of(actor).filter(agent_id=agent_id) if agent_id else monitors_of(actor)
    latest = Prefetch("checks", MonitorCheck.objects.defer("samples").order_by("-ends_at")[:1], to_attr="latest")
    return paged(monitors.prefetch_related(latest), paging)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_monitor(actor: Actor, monitor_id: str) -> Monitor:
    return found(monitors_of(actor), monitor_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def update_monitor(actor: Actor, monitor_id: str, **changes: Unpack[MonitorValues]) -> Monitor:
    """Pause, resume or adjust it. Its period and criteria never change, so that its trend means one thing.

    `checks` replaces its list of checks. Each has a trend of its own, which a reworded one begins again.
    """
    with transaction.atomic():
        monitor = _locked(actor, monitor_id)
        vars(monitor).update(changes)
        _require_own_name(monitor)
        monitor.save()
        return _wake(monitor)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def delete_monitor(actor: Actor, monitor_id: str) -> None:
    """Stop it for good, and forget its trend. Its evaluations stay."""
    with transaction.atomic():
        _locked(actor, monitor_id).delete()


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_checks(actor: Actor, monitor_id: str, **paging: Unpack[Paging]) -> Page[MonitorCheck]:
    """One for each period, newest first."""
    return paged(get_monitor(actor, monitor_id).checks.defer("samples"), paging)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_trend(actor: Actor, monitor_id: str, measure: str = SCORE) -> Trend:
    """One measure in the latest checks, oldest first, and the versions that were published meanwhile."""
    monitor = get_monitor(actor, monitor_id)
    if measure not in monitor.measures:
        raise InvalidInput.of("measure", _("Choose one of these: %(keys)s.") % {"keys": ", ".join(monitor.measures)})
    return Trend(monitor, measure)


def _locked(actor: Actor, monitor_id: str) -> Monitor:
    lock_agent(actor, get_monitor(actor, monitor_id).agent_id)
    return get_monitor(actor, monitor_id)


def _require_own_name(monitor: Monitor) -> None:
    others = Monitor.objects.filter(agent_id=monitor.agent_id).exclude(pk=monitor.pk).values_list("name", flat=True)
    if monitor.name.casefold() in map(str.casefold, others):
        raise InvalidInput.of("name", _("This agent already has a monitor with that name. Choose another."))


def _wake(monitor: Monitor) -> Monitor:
    start_check(monitor.id)
    monitor.refresh_from_db()
    return monitor
