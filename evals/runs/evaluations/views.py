from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.cases.models import Status
from evals.runs.evaluations.keeping import case_of, keep_result
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations import get_evaluation
from evals.runs.evaluations.ranking import PAGE_SIZE, Ranking, RankingQuery
from evals.runs.evaluations.report import Report
from raiz.agents.operations import get_agent
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.web.pages import PageRequest, go_to, page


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
    case = keep_result(request.actor, result.id, status=Status.KEPT.value).row
    url = reverse("cases:show", args=[case.agent_id, case.id])
    return go_to(request, url, _("Case kept. Every change must now pass it."))


@page
def configuration(request: PageRequest, run_id: str) -> HttpResponse:
    return render(request, "evaluations/configuration.html", tab_context(request, run_id))


def _ranking(request: PageRequest, run: Evaluation) -> Ranking:
    return Ranking(run, {name: value for name in RankingQuery().get_fields() if (value := request.GET.get(name))})
