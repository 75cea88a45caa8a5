from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.monitors.from_form import start_repeating
from evals.runs.evaluations.operations import start_evaluation
from evals.runs.panel.cards import CRITERION_CARDS, PERSONALITY_CARDS
from evals.runs.panel.operations import cancel_run, delete_run, finished_counts, get_run, list_runs
from evals.runs.panel.outlook import get_outlook
from evals.runs.panel.run_form import COUNTS, RunForm
from evals.runs.replays.operations import start_replay
from evals.runs.replays.serializers import MAX_CASES
from raiz.agents.operations import get_agent
from raiz.common.errors import NotFound
from raiz.web.pages import PageRequest, done, go_to, page

RESULTS_BY_KIND = {
    "judge_check": "judging:results",
    "simulated": "evaluations:results",
    "live": "evaluations:results",
    "replay": "replays:results",
}


@page
def panel(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    if not request.htmx:
        return redirect(_canvas_with_panel(agent.id))
    runs = list_runs(request.actor, agent.id, request.GET.dict())
    finished = finished_counts(runs.rows)
    rows = [(run, finished.get(run.id, 0) if run.is_active else run.summary["done"]) for run in runs.rows]
    context = {"agent": agent, "runs": runs, "rows": rows, "is_busy": any(run.is_active for run in runs.rows)}
    return render(request, "panel/_panel.html", context)


@page
def new(request: PageRequest, agent_id: str) -> HttpResponse:
    outlook = get_outlook(request.actor, agent_id)
    original = get_run(request.actor, request.GET["like"]) if "like" in request.GET else None
    form = RunForm(request, outlook, original)
    adding = form.values.get("add")
    if form.is_posted:
        with form:
            for cards in form.cards:
                if cards.name == adding or (not adding and cards.typed(form.values)):
                    cards.add_typed(form)
            if not adding and form.origin == "live" and "repeat" in form.values:
                return start_repeating(request, form.body())
            if not adding:
                (start_replay if form.origin == "replay" else start_evaluation)(request.actor, form.body())
                return done(_("The evaluation has started. We will tell you when it ends."), "run-changed")
    context = {
        "agent": outlook.agent,
        "outlook": outlook,
        "form": form,
        "counts": COUNTS,
        "most_cases": MAX_CASES,
        "personalities": PERSONALITY_CARDS.section(form),
        "criteria": CRITERION_CARDS.section(form),
    }
    return render(request, "panel/_new.html", context)


@page
def show(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_run(request.actor, run_id)
    if run.kind not in RESULTS_BY_KIND:
        raise NotFound(_("This run has no page of results."))
    return redirect(RESULTS_BY_KIND[run.kind], run.id)


@page
@require_POST
def cancel(request: PageRequest, run_id: str) -> HttpResponse:
    cancel_run(request.actor, run_id)
    return done(_("Cancelled. What had finished is kept."), "run-changed")


@page
@require_POST
def delete(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_run(request.actor, run_id)
    delete_run(request.actor, run.id)
    if run.id in (request.htmx.current_url or ""):  # The page under the panel was showing it.
        return go_to(request, _canvas_with_panel(run.agent_id), _("Evaluation deleted"))
    return done(_("Evaluation deleted"), "run-changed")


def _canvas_with_panel(agent_id: str) -> str:
    return reverse("agents:canvas", args=[agent_id]) + "?evaluations"
