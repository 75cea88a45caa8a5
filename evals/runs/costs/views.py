"""Each takes the fields of a form as they stand, and answers with its estimate."""

from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from evals.cases.operations import get_case
from evals.runs.costs.estimate import Estimate
from evals.runs.costs.operations import estimate_evaluation, estimate_judge_check, estimate_missing, estimate_replay
from evals.runs.engine.serializers import CAP_FIELDS
from evals.runs.panel.outlook import get_outlook
from evals.runs.panel.run_form import RunForm
from evals.runs.replays.operations import again_body, get_replay
from raiz.agents.drafts import get_draft
from raiz.agents.operations import get_agent
from raiz.common.errors import DomainError, Forbidden, NotFound
from raiz.common.json import Json
from raiz.web.pages import PageRequest, page

WITHOUT_BEARING = ("name", *CAP_FIELDS)
A_BEHAVIOR = "x" * 200  # Stands in for one that is still being typed.


@page
@require_POST
def new_run(request: PageRequest, agent_id: str) -> HttpResponse:
    form = RunForm(request, get_outlook(request.actor, agent_id))
    form.values["behavior"] = max(A_BEHAVIOR, form.values.get("behavior", "").strip(), key=len)

    def estimate() -> Estimate:
        body = {name: value for name, value in form.body().items() if name not in WITHOUT_BEARING}
        return (estimate_replay if form.origin == "replay" else estimate_evaluation)(request.actor, body)

    return _show(request, estimate)


@page
def again(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_replay(request.actor, run_id)
    return _show(request, lambda: estimate_replay(request.actor, again_body(run.agent, run) | _repeats(request)))


@page
def missing(request: PageRequest, agent_id: str) -> HttpResponse:
    body = {"agentId": agent_id, "candidate": get_draft(request.actor, agent_id).candidate}
    return _show(request, lambda: estimate_missing(request.actor, body | _repeats(request)))


@page
def proposal(request: PageRequest, case_id: str) -> HttpResponse:
    body = {"agentId": get_case(request.actor, case_id).agent_id, "feedbackCaseId": case_id}
    return _show(request, lambda: estimate_replay(request.actor, body))


@page
def judge_check(request: PageRequest, agent_id: str) -> HttpResponse:
    body = {"agentId": get_agent(request.actor, agent_id).id}
    return _show(request, lambda: estimate_judge_check(request.actor, body))


def _repeats(request: PageRequest) -> Json:
    return {"repeats": request.POST.get("repeats", 1)}


def _show(request: PageRequest, estimate: Callable[[], Estimate]) -> HttpResponse:
    try:
        return render(request, "costs/_estimate.html", {"estimate": estimate()})
    except (Forbidden, NotFound):
        raise
    except DomainError:  # The form says what is wrong when it is sent.
        return render(request, "costs/_estimate.html")
