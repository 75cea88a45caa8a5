from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.runs.engine.operations import resume_run
from evals.runs.engine.status import get_status
from raiz.web.pages import PageRequest, done, page


@page
def status(request: PageRequest) -> HttpResponse:
    return render(request, "engine/status.html", {"status": get_status(request.actor)})


@page
@require_POST
def resume(request: PageRequest, run_id: str) -> HttpResponse:
    resume_run(request.actor, run_id, {"confirmCost": True})
    return done(_("Resumed. What had finished is not paid for again."), "run-changed")
