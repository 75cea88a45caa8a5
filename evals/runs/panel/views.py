from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.runs.costs.views import show_estimate
from evals.runs.engine.operations import cancel_run, delete_run, get_run, resume_run
from evals.runs.exports.api import ExportQuery
from evals.runs.exports.operations import export_run
from evals.runs.panel.form import RunForm
from evals.runs.panel.operations.rows import list_rows
from evals.runs.panel.operations.status import get_status
from raiz.agents.operations.agents import get_agent
from raiz.common.access import Scope
from raiz.web.pages import PageRequest, done, go_to, page
from raiz.web.paging import PageQuery
from raiz.web.serializers import validated


@page
def panel(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    if not request.htmx:
        return redirect(_canvas_with_panel(agent.id))
    runs = list_rows(request.actor, agent.id, **validated(PageQuery, request.GET.dict()))
    context = {"agent": agent, "runs": runs, "rows": runs.rows, "is_busy": any(row.run.is_active for row in runs.rows)}
    return render(request, "panel/_panel.html", context)


@page
def new(request: PageRequest, agent_id: str) -> HttpResponse:
    form = _form(request, agent_id)
    if form.is_posted:
        with form:
            if form.section.is_submitted():
                if form.alternative:
                    return form.alternative(request, form.body())
                form.section.start(request.actor, form.body())
                return done(_("The evaluation has started. We will tell you when it ends."), "run-changed")
    return render(request, "panel/_new.html", {"agent": form.agent, "form": form})


@page
@require_POST
def estimate(request: PageRequest, agent_id: str) -> HttpResponse:
    form = _form(request, agent_id)
    return show_estimate(request, lambda: form.estimate(request.actor))


@page
def show(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_run(request.actor, run_id)
    return redirect(run.of_kind.page, run.of_kind.page_id(run))


@page
def export(request: PageRequest, run_id: str) -> HttpResponseBase:
    run = get_run(request.actor, run_id)
    return export_run(request.actor, run.id, readable=True, **validated(ExportQuery, request.GET.dict()))


@page
@require_POST
def cancel(request: PageRequest, run_id: str) -> HttpResponse:
    cancel_run(request.actor, run_id)
    return done(_("Cancelled. What had finished is kept."), "run-changed")


@page
@require_POST
def resume(request: PageRequest, run_id: str) -> HttpResponse:
    resume_run(request.actor, run_id)
    return done(_("Resumed. What had finished is not paid for again."), "run-changed")


@page
@require_POST
def delete(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_run(request.actor, run_id)
    delete_run(request.actor, run.id)
    if run.id in (request.htmx.current_url or ""):  # The page under the panel was showing it.
        return go_to(request, _canvas_with_panel(run.agent_id), _("Evaluation deleted"))
    return done(_("Evaluation deleted"), "run-changed")


@page
def status(request: PageRequest) -> HttpResponse:
    return render(request, "panel/status.html", {"status": get_status(request.actor)})


def _form(request: PageRequest, agent_id: str) -> RunForm:
    request.actor.require(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
    original = get_run(request.actor, request.GET["like"]) if "like" in request.GET else None
    return RunForm(request, get_agent(request.actor, agent_id), original)


def _canvas_with_panel(agent_id: str) -> str:
    return reverse("agents:canvas", args=[agent_id]) + "?evaluations"
