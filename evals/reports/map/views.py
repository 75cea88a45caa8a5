from django.http import HttpResponse
from django.shortcuts import render

from evals.reports.map.operations import conversations_at, get_map, spot_of
from evals.reports.map.serializers import PlaceQuery
from evals.runs.evaluations.views import tab_context
from raiz.web.pages import PageRequest, page
from raiz.web.serializers import arguments

PAGE_SIZE = 10


@page
def failure_map(request: PageRequest, run_id: str) -> HttpResponse:
    if request.htmx.target == "evaluation":  # The header polls, and has no use for a map.
        return render(request, "evaluations/base.html", tab_context(request, run_id))
    failures = get_map(request.actor, run_id)
    context = tab_context(request, run_id) | {"map": failures}
    if place := request.GET.get("place") or (failures.first and failures.first.key):
        chosen = spot_of(failures, place)
        show = request.GET.get("show", "flagged" if chosen.flagged else "all")
        cursor = {"cursor": request.GET["cursor"]} if "cursor" in request.GET else {}
        asked = arguments(PlaceQuery, {"place": place, "show": show, "limit": PAGE_SIZE} | cursor)
        examples = conversations_at(failures, spot_of(failures, asked.pop("place")), **asked)
        context |= {"chosen": chosen, "show": show, "examples": examples}
    return render(request, "map/map.html", context)
