from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.cases.models import CaseStatus
from evals.runs.costs.views import show_estimate
from evals.runs.engine.serializers import CAP_FIELDS, cap_of
from evals.runs.evaluations.config_input import RepeatInput
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations.keeping import case_of, keep_result
from evals.runs.evaluations.operations.results import get_evaluation
from evals.runs.evaluations.operations.starting import estimate_repeat, repeat_evaluation
from evals.runs.evaluations.ranking import PAGE_SIZE, Ranking, RankingQuery
from evals.runs.evaluations.report import Report
from raiz.agents.operations.agents import get_agent
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page
from raiz.web.serializers import arguments


def tab_context(request: PageRequest, run_id: str) -> Json:
    """What evaluations/base.html needs."""
    run = get_evaluation(request.actor, run_id)
    return {"agent": get_agent(request.actor, run.agent_id), "run": run, "report": Report(run)}


@page
def results(request: PageRequest, run_id: str) -> HttpResponse:
    context = tab_context(request, run_id)
    ranking = _ranking(request, context["run"])
    listed = Paginator(ranking.ids, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [context["report"].row(result, ranking.criterion) for result in ranking.results(list(listed))]
    return render(request, "evaluations/results.html", context | {"ranking": ranking, "listed": listed, "rows": rows})


@page
def conversation(request: PageRequest, run_id: str, result_id: str) -> HttpResponse:
    context = tab_context(request, run_id)
    run, ranking = context["run"], _ranking(request, context["run"])
    result = found(run.finished_results.select_related("conversation"), result_id)
    context |= {
        "result": result,
        "row": context["report"].row(result, ranking.criterion),
        "kept": case_of(result),
        "ranking": ranking,
        "place": ranking.place_of(result.id),
    }
    return render(request, "evaluations/conversation.html", context)


@page
@require_POST
def keep(request: PageRequest, run_id: str, result_id: str) -> HttpResponse:
    result = found(get_evaluation(request.actor, run_id).finished_results, result_id)
    case = keep_result(request.actor, result.id, status=CaseStatus.KEPT.value).row
    url = reverse("cases:show", args=[case.agent_id, case.id])
    return go_to(request, url, _("Case kept. Every change must now pass it."))


@page
def configuration(request: PageRequest, run_id: str) -> HttpResponse:
    return render(request, "evaluations/configuration.html", tab_context(request, run_id))


@page
def repeat(request: PageRequest, run_id: str) -> HttpResponse:
    request.actor.require(*repeat_evaluation.scopes)
    original = get_evaluation(request.actor, run_id)
    form = Form(request, cap_of(original))
    if form.is_posted:
        with form:
            cap = {name: form.data[name] or None for name in CAP_FIELDS if name in form.data}
            asked = arguments(RepeatInput, {"confirmCost": True, **cap})
            started = repeat_evaluation(request.actor, original.id, **asked)
            said = _("The same customers are writing to the draft.")
            return go_to(request, reverse("runs:show", args=[started.id]), said)
    return render(request, "evaluations/_repeat_dialog.html", {"form": form, "run": original})


@page
def repeat_estimate(request: PageRequest, run_id: str) -> HttpResponse:
    return show_estimate(request, lambda: estimate_repeat(request.actor, run_id))


def _ranking(request: PageRequest, run: Evaluation) -> Ranking:
    return Ranking(run, {name: value for name in RankingQuery().get_fields() if (value := request.GET.get(name))})
