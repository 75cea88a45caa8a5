from django.http import HttpResponse
from django.views.decorators.http import require_POST

from evals.example.operations import load
from raiz.web.pages import PageRequest, go_to, page


@require_POST
@page
def open_example(request: PageRequest) -> HttpResponse:
    return go_to(request, f"/agents/{load(request.actor).id}")
