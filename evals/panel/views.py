from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.panel.operations import cancel_run, get_run
from raiz.common.errors import NotFound
from raiz.common.pages import PageRequest, done, page

RESULTS_BY_KIND = {"simulated": "evaluations:results", "live": "evaluations:results", "replay": "replays:results"}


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
