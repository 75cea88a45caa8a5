from babel import Locale
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.agents import labels
from raiz.agents.content_input import ContentInput
from raiz.agents.drafts import discard_draft
from raiz.agents.operations import get_agent
from raiz.agents.serializers import AgentOutput, DraftOutput
from raiz.agents.views.settings import switches
from raiz.common import json
from raiz.common.errors import InvalidInput
from raiz.web.pages import PageRequest, done, page
from raiz.web.serializers import validated
from raiz.workspaces.providers import provider_of

LANGUAGES = ["es", "en", "pt-BR", "fr", "it", "de"]


@page
def canvas(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    provider, reader = provider_of(agent.workspace_id), get_language()
    context = {
        "agent": agent,
        "content": agent.draft.content,
        "data": {
            "agent": AgentOutput(agent).data,
            "draft": DraftOutput(agent.draft).data,
            "fields": list(labels.FIELDS),
            "canEdit": request.actor.can_edit,
        },
        "field_names": labels.FIELDS,
        "models": [(alias, f"{name} · {provider.resolve(alias)}") for alias, name in labels.MODELS.items()],
        "efforts": labels.EFFORTS.items(),
        "outcomes": labels.OUTCOMES.items(),
        "node_types": labels.NODE_TYPES.items(),
        "languages": [(code, Locale.parse(code, sep="-").get_display_name(reader)) for code in LANGUAGES],
        "switches": switches(request, agent),
    }
    return render(request, "agents/canvas.html", context)


@page
def draft_state(request: PageRequest, agent_id: str) -> HttpResponse:
    return render(request, "agents/_draft_state.html", {"agent": get_agent(request.actor, agent_id)})


@page
@require_POST
def discard(request: PageRequest, agent_id: str) -> HttpResponse:
    discard_draft(request.actor, agent_id)
    return done(_("Draft discarded"), "draft-changed")


@page
@require_POST
def compare(request: PageRequest, agent_id: str, kind: str) -> HttpResponse:
    """What the posted fields would overwrite: in the draft for `clashes`, and live for `conflicts`."""
    agent = get_agent(request.actor, agent_id)
    try:
        mine = validated(ContentInput, json.loads(request.POST.get("mine", "")))
    except ValueError as fault:
        raise InvalidInput.of("mine", str(fault)) from None
    theirs = agent.draft.content if kind == "clashes" else agent.content
    return render(request, "agents/_compare.html", {"kind": kind, "theirs": theirs, "mine": theirs.replacing(mine)})
