from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from evals.runs.costs.views import show_estimate
from evals.runs.engine.serializers import CAP_FIELDS, cap_of
from evals.runs.evaluations.faults import count_weak
from evals.runs.evaluations.operations.results import get_evaluation
from evals.runs.evaluations.views import tab_context
from evals.runs.themes import operations
from evals.runs.themes.serializers import ThemesInput
from raiz.common.json import Json
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page
from raiz.web.paging import PageQuery
from raiz.web.serializers import arguments

PAGE_SIZE = 10
CHANGED = "run-changed"


@page
def overview(request: PageRequest, run_id: str) -> HttpResponse:
    context = tab_context(request, run_id)
    evaluation = context["run"]
    latest = operations.latest_run(evaluation)
    context |= {
        "latest": latest,
        "current": latest and latest.current,
        "weak": 0 if evaluation.is_active else count_weak(evaluation),
        "nothing_to_group": operations.why_nothing_to_group(evaluation),
        "cases_at_once": operations.CASES_AT_ONCE,
    }
    return render(request, "themes/themes.html", context)


@page
def find(request: PageRequest, run_id: str) -> HttpResponse:
    request.actor.require(*operations.request_themes.scopes)
    evaluation = get_evaluation(request.actor, run_id)
    latest = operations.latest_run(evaluation)
    form = Form(request, cap_of(latest) if latest else None, optional=CAP_FIELDS)
    if form.is_posted:
        with form:
            operations.request_themes(request.actor, run_id, **form.arguments(ThemesInput, confirmCost=True))
            return done("", CHANGED)
    context = {"run": evaluation, "form": form, "replaces": latest and latest.current}
    return render(request, "themes/_find.html", context)


@page
def estimate(request: PageRequest, run_id: str) -> HttpResponse:
    return show_estimate(request, lambda: operations.estimate_themes(request.actor, run_id))


@page
def theme(request: PageRequest, run_id: str, theme_id: str) -> HttpResponse:
    context = tab_context(request, run_id) | {
        "theme": operations.get_theme(request.actor, run_id, theme_id),
        "examples": operations.list_theme_conversations(request.actor, run_id, theme_id, **_paging(request)),
        "cases_at_once": operations.CASES_AT_ONCE,
    }
    return render(request, "themes/theme.html", context)


@require_POST
@page
def make_cases(request: PageRequest, run_id: str, theme_id: str) -> HttpResponse:
    created = operations.make_theme_cases(request.actor, run_id, theme_id).created
    made = ngettext("%(count)s new case is waiting in Cases.", "%(count)s new cases are waiting in Cases.", created)
    return done(made % {"count": created} if created else _("Those replies already had their cases."), CHANGED)


def _paging(request: PageRequest) -> Json:
    cursor = {"cursor": request.GET["cursor"]} if "cursor" in request.GET else {}
    return arguments(PageQuery, {"limit": PAGE_SIZE} | cursor)
