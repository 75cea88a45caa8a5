from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.agents.history import brought_back
from raiz.agents.models import AgentVersion
from raiz.agents.operations import drafts
from raiz.agents.operations.agents import get_agent, get_version, list_versions
from raiz.agents.serializers import BringBackInput
from raiz.common.errors import NotFound, VersionConflict
from raiz.common.json import Json
from raiz.web.pages import PageRequest, go_to, page
from raiz.web.paging import PageQuery
from raiz.web.serializers import validated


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
        "page": list_versions(request.actor, agent_id, **_paging(request)),
        "chosen": chosen,
        "previous": chosen and agent.versions.filter(number=chosen.number - 1).first(),
        "view": request.GET.get("view", ""),
    }
    return render(request, "agents/versions.html", context)


@page
@require_POST
def restore(request: PageRequest, agent_id: str, version_id: str) -> HttpResponse:
    try:
        drafts.restore_version(request.actor, agent_id, version_id, expected_version=_draft_on_screen(request))
    except VersionConflict:
        query = {"version": version_id, "view": "draft"}
        return _look_again(request, reverse("agents:versions", args=[agent_id], query=query))
    return _to_canvas(request, agent_id, _("Restored to the draft. Publish it to make it live."))


@page
def history(request: PageRequest, agent_id: str) -> HttpResponse:
    """`?edit=` chooses an entry, which may have left the history since a link to it was made."""
    agent = get_agent(request.actor, agent_id)
    edits = drafts.list_draft_edits(request.actor, agent_id, **_paging(request))
    context: Json = {"agent": agent, "page": edits}
    if edit_id := request.GET.get("edit") or (edits.rows and edits.rows[0].id):
        with suppress(NotFound):
            chosen = drafts.get_draft_edit(request.actor, agent_id, edit_id)
            context |= {"chosen": chosen, "result": brought_back(agent.draft.content, chosen)}
    return render(request, "agents/history.html", context)


@page
@require_POST
def bring_back(request: PageRequest, agent_id: str, edit_id: str) -> HttpResponse:
    try:
        drafts.bring_back(request.actor, agent_id, edit_id, expected_version=_draft_on_screen(request))
    except VersionConflict:
        return _look_again(request, reverse("agents:history", args=[agent_id], query={"edit": edit_id}))
    return _to_canvas(request, agent_id, _("Brought back to the draft"))


def _paging(request: PageRequest) -> Json:
    return validated(PageQuery, {"cursor": request.GET["cursor"]} if "cursor" in request.GET else {})


def _draft_on_screen(request: PageRequest) -> int | None:
    seen: int | None = validated(BringBackInput, {"expectedVersion": request.POST.get("seen")})["expected_version"]
    return seen


def _look_again(request: PageRequest, url: str) -> HttpResponse:
    message = _("The draft changed after you opened this page, so nothing was replaced. This is what would change now.")
    return go_to(request, url, message, "warning")


def _to_canvas(request: PageRequest, agent_id: str, message: str) -> HttpResponse:
    return go_to(request, reverse("agents:canvas", args=[agent_id]), message)
