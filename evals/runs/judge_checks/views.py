from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.cases.inputs import input_of, inputs_of
from evals.cases.models import wording
from evals.cases.operations import cases_of, count_cases
from evals.runs.costs.views import show_estimate
from evals.runs.engine.operations import delete_run, list_runs
from evals.runs.engine.serializers import CAP_FIELDS, RunQuery
from evals.runs.evaluations.models import EvaluationResult
from evals.runs.judge_checks.models import JudgeCheck, JudgeOutcome, Opinion
from evals.runs.judge_checks.operations import opinions
from evals.runs.judge_checks.operations.checks import estimate_judge_check, get_judge_check, start_judge_check
from evals.runs.judge_checks.serializers import JudgeCheckInput, OpinionInput
from evals.runs.judge_checks.templatetags.opinions import opinion
from evals.runs.replays.models import ReplayResult
from raiz.agents.operations.agents import get_agent
from raiz.common.json import Json
from raiz.conversations.transcripts import transcripts
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page, toast
from raiz.web.serializers import validated

LISTED = 10


@page
def overview(request: PageRequest, agent_id: str) -> HttpResponse:
    actor, agent = request.actor, get_agent(request.actor, agent_id)
    newest = {"agentId": agent.id, "limit": LISTED}
    cursor = {"cursor": request.GET["cursor"]} if "cursor" in request.GET else {}
    listed = list_runs(actor, JudgeCheck, **validated(RunQuery, newest | cursor))
    disputed = opinions.list_opinions(actor, run__agent_id=agent.id, agrees=False, limit=LISTED).rows
    context = {
        "agent": agent,
        "kept": count_cases(actor, agent.id)["kept"],
        "checks": listed,
        "is_busy": any(check.is_active for check in listed.rows),
        "agreement": opinions.get_agreement(actor, agent.id).rows,
        "disputed": _described(disputed),
    }
    return render(request, "judge_checks/overview.html", context)


@page
def start(request: PageRequest, agent_id: str) -> HttpResponse:
    request.actor.require(*start_judge_check.scopes)
    agent, form = get_agent(request.actor, agent_id), Form(request, optional=CAP_FIELDS)
    if form.is_posted:
        with form:
            check = start_judge_check(
                request.actor, **form.arguments(JudgeCheckInput, agentId=agent.id, confirmCost=True)
            )
            return go_to(request, reverse("judge_checks:results", args=[check.id]))
    return render(request, "judge_checks/_start.html", {"agent": agent, "form": form})


@page
def estimate(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    return show_estimate(request, lambda: estimate_judge_check(request.actor, agent.id))


@page
def results(request: PageRequest, run_id: str) -> HttpResponse:
    run, shows_all = get_judge_check(request.actor, run_id), "all" in request.GET
    shown = [result for result in run.finished_results if shows_all or result.outcome != JudgeOutcome.AS_EXPECTED]
    cases = cases_of(request.actor).in_bulk([result.case_id for result in shown])
    rows = [
        {
            "result": result,
            "original": given and given.original,
            "case": (case := cases.get(result.case_id)),
            "is_edited": case and wording(case) != wording(result),
        }
        for result, given in zip(shown, inputs_of(shown), strict=True)
    ]
    context = {"agent": get_agent(request.actor, run.agent_id), "run": run, "rows": rows, "shows_all": shows_all}
    return render(request, "judge_checks/results.html", context)


@page
@require_POST
def delete(request: PageRequest, run_id: str) -> HttpResponse:
    agent_id = get_judge_check(request.actor, run_id).agent_id
    delete_run(request.actor, run_id)
    return go_to(request, reverse("judge_checks:overview", args=[agent_id]), _("Check deleted"))


@page
@require_POST
def opine(request: PageRequest, result_id: str) -> HttpResponse:
    actor, asked = request.actor, request.GET.dict() | request.POST.dict()
    criterion, agrees = asked.get("criterion", ""), asked.get("agrees")
    if "withdraw" in asked:
        opinions.withdraw_opinion(actor, asked["withdraw"])
    else:
        actor.require(*opinions.give_opinion.scopes)
        given = {"resultId": result_id, "criterion": criterion or None, "agrees": agrees}
        opinions.give_opinion(actor, **validated(OpinionInput, given))
    result = opinions.find_result(actor, result_id)
    answer = render(request, "judge_checks/_opinion.html", opinion(actor, result.run, result, criterion))
    if agrees == "false":
        return toast(answer, _("Noted. It changes neither the result nor what can be published."), "info")
    return answer


def _described(disputed: list[Opinion]) -> list[Json]:
    """Each opinion with the case or conversation that it is about."""
    ids = [one.result_id for one in disputed]
    scored = EvaluationResult.objects.select_related("conversation").in_bulk(ids)
    replayed = ReplayResult.objects.in_bulk(ids)
    said = transcripts(result.conversation_id for result in replayed.values())
    return [
        {
            "opinion": one,
            "criterion": opinions.subject_name(one.criterion, one.criterion_name),
            "result": scored.get(one.result_id) or replayed.get(one.result_id),
            "given": (result := replayed.get(one.result_id)) and input_of(result, said[result.conversation_id]),
        }
        for one in disputed
    ]
