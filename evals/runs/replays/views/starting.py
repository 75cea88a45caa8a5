from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from evals.cases.operations import count_cases, get_case
from evals.runs.costs.views import show_estimate
from evals.runs.engine.serializers import CAP_FIELDS, cap_of
from evals.runs.replays.operations import estimate_replay, estimate_replay_again, get_replay, replay_again, start_replay
from evals.runs.replays.serializers import MAX_CASES, AgainInput, ReplayInput
from raiz.common.access import Scope
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page
from raiz.web.serializers import arguments


@page
def propose(request: PageRequest, case_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    case, form = get_case(request.actor, case_id), Form(request, optional=CAP_FIELDS)
    if form.is_posted:
        with form:
            asked = form.arguments(ReplayInput, agentId=case.agent_id, feedbackCaseId=case.id, confirmCost=True)
            return go_to(request, reverse("replays:results", args=[start_replay(request.actor, **asked).id]))
    count = min(MAX_CASES, count_cases(request.actor, case.agent_id)["kept"])
    return render(request, "replays/_propose.html", {"form": form, "case": case, "count": count})


@page
def again(request: PageRequest, run_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    original = get_replay(request.actor, run_id)
    form = Form(request, {"repeats": original.repeats, **cap_of(original)}, optional=CAP_FIELDS)
    if form.is_posted:
        with form:
            run = replay_again(request.actor, run_id, **form.arguments(AgainInput, confirmCost=True))
            return go_to(request, reverse("replays:results", args=[run.id]))
    return render(request, "replays/_again.html", {"form": form, "run_id": run_id})


@page
def estimate_again(request: PageRequest, run_id: str) -> HttpResponse:
    run = get_replay(request.actor, run_id)
    typed = {"repeats": request.POST.get("repeats", 1), "confirmCost": True}
    return show_estimate(request, lambda: estimate_replay_again(request.actor, run.id, **arguments(AgainInput, typed)))


@page
def estimate_proposal(request: PageRequest, case_id: str) -> HttpResponse:
    agent_id = get_case(request.actor, case_id).agent_id
    return show_estimate(request, lambda: estimate_replay(request.actor, agent_id, feedback_case_id=case_id))
