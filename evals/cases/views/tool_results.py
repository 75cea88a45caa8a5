from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from evals.cases.operations import add_tool_result, get_case, update_case
from evals.cases.serializers import CaseChanges, ToolResultText
from raiz.agents.operations.drafts import get_draft
from raiz.common.access import Scope
from raiz.runtime.transcript import ToolCall
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page
from raiz.web.serializers import validated


@page
def add(request: PageRequest, case_id: str) -> HttpResponse:
    return add_for_call(request, case_id, None)


def add_for_call(request: PageRequest, case_id: str, call: ToolCall | None) -> HttpResponse:
    """With a call to answer, its arguments are offered as conditions, so that nobody types JSON."""
    request.actor.require(Scope.WRITE_AGENTS)
    case = get_case(request.actor, case_id)
    offered = call["arguments"] if call else {}
    form = Form(request, {"arguments": list(offered)}, lists=["arguments"])
    if form.is_posted:
        with form:
            arguments = {name: value for name, value in offered.items() if name in form.data["arguments"]}
            add_tool_result(request.actor, case_id, **form.arguments(ToolResultText, arguments=arguments))
            return done(_("Result added to the case. The next replay will use it."), "case-changed")
    tools = get_draft(request.actor, case.agent_id).content.integration_skills
    context = {"form": form, "call": call, "offered": offered.items(), "tools": [(one.name, one.name) for one in tools]}
    return render(request, "cases/_add_tool_result.html", context)


@page
@require_POST
def remove(request: PageRequest, case_id: str, position: int) -> HttpResponse:
    results = get_case(request.actor, case_id).tool_results
    version = validated(CaseChanges, {"expectedVersion": request.POST.get("expectedVersion")})
    update_case(request.actor, case_id, tool_results=results[:position] + results[position + 1 :], **version)
    return done(_("Result removed"), "case-changed")
