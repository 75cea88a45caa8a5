from contextlib import suppress

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.cases.check_rows import CheckRows
from evals.monitors import operations
from evals.monitors.chart import Chart
from evals.monitors.models import DEFAULT_COUNT, Every, MonitorCheck
from evals.monitors.serializers import MonitorChanges, MonitorInput, TrendQuery
from evals.runs.engine.serializers import CAP_FIELDS
from evals.runs.evaluations.catalog import CRITERIA, name_of
from evals.runs.evaluations.config_input import EvaluationEstimateInput
from evals.runs.evaluations.operations.results import get_evaluation
from evals.runs.evaluations.operations.starting import NoConversations, estimate_evaluation
from raiz.agents.operations.agents import get_agent
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, go_to, page
from raiz.web.paging import PageQuery
from raiz.web.serializers import arguments
from raiz.workspaces.providers import ModelNotConfigured

CHANGED = "monitor-changed"
EVERY_BY_WINDOW = {"1d": Every.DAY, "7d": Every.WEEK}


@page
def index(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    monitors = operations.list_monitors(request.actor, agent.id).rows
    return render(request, "monitors/list.html", {"agent": agent, "monitors": monitors})


@page
def show(request: PageRequest, monitor_id: str) -> HttpResponse:
    trend = operations.get_trend(request.actor, monitor_id, **arguments(TrendQuery, _asked(request, "measure")))
    checks = operations.list_checks(request.actor, monitor_id, **arguments(PageQuery, _asked(request, "cursor")))
    context = {
        "agent": trend.monitor.agent,
        "monitor": trend.monitor,
        "chart": Chart(trend),
        "latest": trend.points[-1].check,
        "breaches": _breaches(trend.points[-1].check),
        "checks": checks,
        "rows": [(check, check.readings.get(trend.measure)) for check in checks.rows],
        "sends_email": bool(settings.EMAIL_URL),
    }
    return render(request, "monitors/show.html", context)


@page
def new(request: PageRequest, agent_id: str) -> HttpResponse:
    """`?from=` names an evaluation whose criteria and count to begin with."""
    request.actor.require(*operations.create_monitor.scopes)
    agent = get_agent(request.actor, agent_id)
    config = _original_config(request)
    offered = _offered(config)
    initial = {
        "name": _("Production"),
        "every": Every.DAY if config.get("window") == "1d" else Every.WEEK,
        "count": config.get("count", DEFAULT_COUNT),
        "criteria": [one["key"] for one in config.get("criteria", offered.values())],
        "email": True,
    }
    form = Form(request, initial, lists=["criteria"], flags=_flags())
    checks = CheckRows(form, agent.content, config.get("checks", []))
    if form.is_posted and not form.values.get("do"):
        with form:
            criteria = [offered.get(key, {"key": key}) for key in form.data["criteria"]]
            body = _with_checks(form, checks) | {"agentId": agent.id, "criteria": criteria, "confirmCost": True}
            monitor = operations.create_monitor(request.actor, **arguments(MonitorInput, body))
            return go_to(request, reverse("monitors:show", args=[monitor.id]))
    names = {key: name_of(one, CRITERIA) for key, one in offered.items()}
    context = {"agent": agent, "form": form, "criteria": names, "checks": checks, "sends_email": bool(_flags())}
    return render(request, "monitors/_form.html", context)


def start_repeating(request: PageRequest, body: Json) -> HttpResponse:
    """Takes the form of a live evaluation when its "repeat" switch is on. `body` would start the evaluation once."""
    if body.get("window") not in EVERY_BY_WINDOW:
        raise InvalidInput.of("window", _("To repeat it, choose a window of one day or of seven."))
    if body.keys() & CAP_FIELDS:
        raise InvalidInput.of("repeat", _("To repeat it, remove the cap. The number of conversations limits its cost."))
    own = {name: value for name, value in body.items() if name not in ("origin", "window")}
    asked = arguments(MonitorInput, own | {"every": EVERY_BY_WINDOW[body["window"]]})
    monitor = operations.create_monitor(request.actor, **asked)
    return go_to(request, reverse("monitors:show", args=[monitor.id]))


@require_POST
@page
def estimate(request: PageRequest, agent_id: str) -> HttpResponse:
    """Of the first check. The form says what is wrong with its fields when it is sent."""
    agent, config = get_agent(request.actor, agent_id), _original_config(request)
    criteria = [_offered(config).get(key, {"key": key}) for key in request.POST.getlist("criteria")]
    window = "1d" if request.POST.get("every") == Every.DAY else "7d"
    body = {"agentId": agent.id, "origin": "live", "window": window, "count": request.POST.get("count")}
    context = {}
    with suppress(InvalidInput, NoConversations, ModelNotConfigured):
        asked = arguments(EvaluationEstimateInput, body | {"criteria": criteria})
        context["estimate"] = estimate_evaluation(request.actor, **asked)
    return render(request, "costs/_estimate.html", context)


@page
def edit(request: PageRequest, monitor_id: str) -> HttpResponse:
    request.actor.require(*operations.update_monitor.scopes)
    monitor = operations.get_monitor(request.actor, monitor_id)
    form = Form(request, {"name": monitor.name, "count": monitor.count, "email": monitor.email}, flags=_flags())
    checks = CheckRows(form, monitor.agent.content, monitor.code_checks)
    if form.is_posted and not form.values.get("do"):
        with form:
            operations.update_monitor(
                request.actor, monitor_id, **arguments(MonitorChanges, _with_checks(form, checks))
            )
            return done(_("Saved"), CHANGED)
    context = {"form": form, "monitor": monitor, "checks": checks, "sends_email": bool(_flags())}
    return render(request, "monitors/_form.html", context)


@require_POST
@page
def pause(request: PageRequest, monitor_id: str) -> HttpResponse:
    request.actor.require(*operations.update_monitor.scopes)
    asked = arguments(MonitorChanges, {"paused": request.POST.get("paused")})
    monitor = operations.update_monitor(request.actor, monitor_id, **asked)
    return done(_("The monitor is paused.") if monitor.paused else _("The monitor is on again."), CHANGED)


@require_POST
@page
def delete(request: PageRequest, monitor_id: str) -> HttpResponse:
    agent_id = operations.get_monitor(request.actor, monitor_id).agent_id
    operations.delete_monitor(request.actor, monitor_id)
    return go_to(request, reverse("monitors:list", args=[agent_id]), _("The monitor was deleted."))


def _with_checks(form: Form, checks: CheckRows) -> Json:
    others = {name: value for name, value in form.data.items() if not name.startswith("check.")}
    return others | {"checks": checks.with_critical()}


def _breaches(check: MonitorCheck) -> list[Json]:
    """Each code check that the period broke, with one reason. That is read from the results, so erasure removes it."""
    reasons: dict[str, str] = {}
    if check.broken and check.evaluation:
        for findings in check.evaluation.finished_results.filter(erased=False).values_list("findings", flat=True):
            reasons |= {one["key"]: one["reason"] for one in findings if one["score"] == 0}
    return [one | {"reason": reasons.get(one["key"])} for one in check.broken_checks]


def _original_config(request: PageRequest) -> Json:
    return get_evaluation(request.actor, request.GET["from"]).config if "from" in request.GET else {}


def _offered(config: Json) -> dict[str, Json]:
    return {key: {"key": key} for key in CRITERIA} | {one["key"]: one for one in config.get("criteria", [])}


def _asked(request: PageRequest, name: str) -> Json:
    return {name: request.GET[name]} if name in request.GET else {}


def _flags() -> list[str]:
    """The email switch is only drawn on a server that sends email."""
    return ["email"] if settings.EMAIL_URL else []
