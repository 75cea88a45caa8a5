from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.agents.drafts import restore_version
from raiz.agents.models import AgentVersion
from raiz.agents.operations import get_agent, get_version, list_versions
from raiz.web.pages import PageRequest, go_to, page


@page
def versions(request: PageRequest, agent_id: str) -> HttpResponse:
    """`?version=` chooses one. Without it the page shows the draft's changes, if there are any, or else live."""
    agent = get_agent(request.actor, agent_id)
    chosen: AgentVersion | None
    if version_id := request.GET.get("version"):
        chosen = get_version(request.actor, agent_id, version_id)
    else:
        chosen = None if agent.draft.candidate else agent.live
    context = {
        "agent": agent,
        "page": list_versions(
            request.actor, agent_id, {"cursor": request.GET["cursor"]} if "cursor" in request.GET else {}
        ),
        "chosen": chosen,
        "previous": chosen and agent.versions.filter(number=chosen.number - 1).first(),
        "view": request.GET.get("view", ""),
    }
    return render(request, "agents/versions.html", context)


@page
@require_POST
def restore(request: PageRequest, agent_id: str, version_id: str) -> HttpResponse:
    restore_version(request.actor, agent_id, version_id)
    return go_to(
        request, reverse("agents:canvas", args=[agent_id]), _("Restored to the draft. Publish it to make it live.")
    )
