from django.http import HttpResponse
from django.shortcuts import redirect

from evals.cases.operations import get_case
from raiz.common.pages import PageRequest, page


@page
def show(request: PageRequest, agent_id: str, case_id: str) -> HttpResponse:
    return redirect(f"/conversations/{get_case(request.actor, case_id).conversation_id}")
