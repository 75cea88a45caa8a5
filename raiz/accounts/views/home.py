from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from raiz.accounts.operations.overview import first_steps, summarize_agents
from raiz.agents.operations.agents import create_agent
from raiz.agents.serializers import AgentInput
from raiz.common.access import Scope
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page
from raiz.web.paging import PageQuery
from raiz.web.serializers import validated


@page
def agent_list(request: PageRequest) -> HttpResponse:
    query = validated(PageQuery, {"cursor": request.GET["cursor"]} if "cursor" in request.GET else {})
    context = {"page": summarize_agents(request.actor, **query), "steps": first_steps(request.actor)}
    return render(request, "home/agents.html", context)


@page
def new_agent(request: PageRequest) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    form = Form(request, {"language": request.user.language, "timezone": request.user.timezone})
    if form.is_posted:
        with form:
            agent = create_agent(request.actor, **form.arguments(AgentInput, settings={"evalGate": True}))
            return go_to(request, f"/agents/{agent.id}")
    return render(request, "home/_new_agent.html", {"form": form, "languages": settings.LANGUAGES})
