from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from evals.insights import themes
from evals.insights.faults import count_weak
from evals.insights.models import Grouping
from evals.insights.naming import calls_for
from evals.insights.operations import conversations_at, get_map, spot_of
from evals.insights.serializers import CASES_AT_ONCE
from evals.runs.evaluations.views import tab_context
from raiz.common.json import Json
from raiz.web.pages import PageRequest, done, page

PAGE_SIZE = 10
CHANGED = "run-changed"


@page
def failure_map(request: PageRequest, run_id: str) -> HttpResponse:
    if request.htmx.target == "evaluation":  # The header polls, and has no use for a map.
        return render(request, "evaluations/base.html", tab_context(request, run_id))
    failures = get_map(request.actor, run_id)
    context = tab_context(request, run_id) | {"map": failures}
    if place := request.GET.get("place") or (failures.first and failures.first.key):
        chosen = spot_of(failures, place)
        show = request.GET.get("show", "flagged" if chosen.flagged else "all")
        examples = conversations_at(failures, {"place": place, "show": show, **_paging(request)})
        context |= {"chosen": chosen, "show": show, "examples": examples}
    return render(request, "insights/map.html", context)


@page
def overview(request: PageRequest, run_id: str) -> HttpResponse:
    context = tab_context(request, run_id)
    context["grouping"] = Grouping.objects.filter(evaluation=context["run"]).first()
    weak = 0 if context["run"].is_active else count_weak(context["run"])
    context |= {"weak": weak, "calls": calls_for(weak), "cases_at_once": CASES_AT_ONCE}
    return render(request, "insights/themes.html", context)


@require_POST
@page
def find(request: PageRequest, run_id: str) -> HttpResponse:
    themes.request_themes(request.actor, run_id, {"confirmCost": True})
    return done("", CHANGED)


@page
def theme(request: PageRequest, run_id: str, theme_id: str) -> HttpResponse:
    context = tab_context(request, run_id) | {
        "theme": themes.get_theme(request.actor, run_id, theme_id),
        "examples": themes.list_theme_conversations(request.actor, run_id, theme_id, _paging(request)),
        "cases_at_once": CASES_AT_ONCE,
    }
    return render(request, "insights/theme.html", context)


@require_POST
@page
def make_cases(request: PageRequest, run_id: str, theme_id: str) -> HttpResponse:
    created = themes.make_theme_cases(request.actor, run_id, theme_id, {}).created
    made = ngettext("%(count)s new case is waiting in Cases.", "%(count)s new cases are waiting in Cases.", created)
    return done(made % {"count": created} if created else _("Those replies already had their cases."), CHANGED)


def _paging(request: PageRequest) -> Json:
    return {"limit": PAGE_SIZE} | ({"cursor": request.GET["cursor"]} if "cursor" in request.GET else {})
