from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from raiz.common.access import Actor
from raiz.trial import files
from raiz.trial.models import Stage, trial_is_offered
from raiz.trial.operations import get_trial, start_trial, stop_trial
from raiz.trial.problems import explain
from raiz.web.pages import PageRequest, go_to, page


def card_context(actor: Actor) -> dict[str, Any]:
    trial = get_trial(actor)
    return {
        "trial_is_offered": trial_is_offered(),
        "trial": trial,
        "default": files.DEFAULT_MODEL,
        "percent": trial and 100 * trial.downloaded // files.DEFAULT_MODEL.size,
        "problem": trial and trial.stage == Stage.FAILED and explain(trial.problem, trial.problem_detail),
    }


@page
def card(request: PageRequest) -> HttpResponse:
    return render(request, "trial/_card.html", card_context(request.actor))


@require_POST
@page
def start(request: PageRequest) -> HttpResponse:
    start_trial(request.actor)
    return render(request, "trial/_card.html", card_context(request.actor))


@require_POST
@page
def stop(request: PageRequest) -> HttpResponse:
    stop_trial(request.actor)
    return go_to(request, request.htmx.current_url_abs_path or "/")
