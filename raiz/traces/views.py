from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from raiz.agents.operations.agents import get_agent
from raiz.traces.models import HARMLESS
from raiz.traces.operations import get_trace_status
from raiz.web.pages import PageRequest, page


@page
def status(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    site = settings.RAIZ_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    context = {
        "agent": agent,
        "status": get_trace_status(request.actor, agent_id),
        "harmless": HARMLESS,
        "address": f"{site}/v1/raiz/agents/{agent.id}/otlp/v1/traces",
    }
    return render(request, "traces/status.html", context)
