from babel import Locale
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.agents import labels
from raiz.agents.content_input import ContentInput
from raiz.agents.operations.agents import content_fields, get_agent
from raiz.agents.operations.autosave import CanvasSave, CanvasState, note_presence, read_canvas, save_canvas
from raiz.agents.operations.drafts import discard_draft
from raiz.agents.serializers import AgentFields, CanvasSaveInput, DraftOutput, TabInput
from raiz.agents.views.settings import switches
from raiz.common import json
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.llm.dialects import efforts_of
from raiz.llm.lineup import Lineup, split
from raiz.llm.provider import AGENT
from raiz.web.pages import PageRequest, done, page
from raiz.web.serializers import validated
from raiz.workspaces.providers import lineup_of

# Skills, tools and documents can be megabytes. Each is edited in its own dialog, so the canvas never holds them.
CANVAS_FIELDS = {"instructions", "model", "reasoning_effort", "language", "timezone", "flow"}
LANGUAGES = ["es", "en", "pt-BR", "fr", "it", "de"]


@page
def canvas(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    lineup, reader = lineup_of(agent.workspace_id), get_language()
    context = {
        "agent": agent,
        "content": agent.draft.content,
        "data": {
            "stored": _stored(CanvasState(agent)),
            "syncUrl": reverse("agents:sync", args=[agent.id]),
            "saveUrl": reverse("agents:autosave", args=[agent.id]),
            "canEdit": request.actor.can_edit,
        },
        "field_names": labels.FIELDS | labels.DETAILS,
        "models": _model_options(lineup),
        "efforts": labels.EFFORTS.items(),
        "outcomes": labels.OUTCOMES.items(),
        "node_types": labels.NODE_TYPES.items(),
        "languages": [(code, Locale.parse(code, sep="-").get_display_name(reader)) for code in LANGUAGES],
        "switches": switches(request, agent),
    }
    return render(request, "agents/canvas.html", context)


@page
@require_POST
def sync(request: PageRequest, agent_id: str) -> HttpResponse:
    asked = validated(TabInput, _posted_json(request, "data"))
    people = note_presence(request.actor, agent_id, asked["tab"])
    state = read_canvas(request.actor, agent_id, asked["tab"], asked["stamp"])
    return JsonResponse({"people": people, "stored": state and _stored(state)})


@page
@require_POST
def autosave(request: PageRequest, agent_id: str) -> HttpResponse:
    """A refused field is an ordinary answer: the editor is still typing, and the page shows it beside the field."""
    request.actor.require(*save_canvas.scopes)
    asked = validated(CanvasSaveInput, _posted_json(request, "data"))
    try:
        fields = validated(AgentFields, asked.pop("fields"))
    except InvalidInput as refusal:
        state = read_canvas(request.actor, agent_id, asked["tab"])
        return JsonResponse({"stored": state and _stored(state), "refusals": refusal.details})
    save = CanvasSave(**asked, content=content_fields(fields), name=fields.get("name"), layout=fields.get("layout"))
    return JsonResponse({"stored": _stored(save_canvas(request.actor, agent_id, save))})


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
    posted = content_fields(validated(ContentInput, _posted_json(request, "mine")))
    theirs, draft = (agent.draft.content if kind == "clashes" else agent.content), agent.draft.content.fields()
    in_conflict = {name: draft[name] for name in agent.draft.conflicts}
    context = {"kind": kind, "theirs": theirs, "mine": theirs.replacing(in_conflict | posted)}
    return render(request, "agents/_compare.html", context | {"clash": request.POST.get("clash", "")})


def _posted_json(request: PageRequest, name: str) -> object:
    try:
        return json.loads(request.POST.get(name, ""))
    except ValueError as fault:
        raise InvalidInput.of(name, str(fault)) from None


def _stored(state: CanvasState) -> Json:
    agent, draft = state.agent, state.agent.draft
    return {
        "doc": draft.content.model_dump(include=CANVAS_FIELDS) | {"name": agent.name, "layout": agent.layout},
        "stamp": state.stamp,
        "lastSave": state.last_save,
        "versions": [agent.version, draft.version],
        "settings": agent.settings,
        "conflicts": draft.conflicts,
        "problems": DraftOutput().get_problems(draft),
    }


def _model_options(lineup: Lineup) -> list[tuple[str, str, list[str]]]:
    """The aliases, then each other connection's usual model: a value, its text, and the efforts that it takes."""
    texts = {alias: f"{name} · {lineup.resolve(alias)}" for alias, name in labels.MODELS.items()}
    for other in lineup.providers.values():
        if other.is_configured and other is not lineup.main and not other.is_trial:
            texts[f"{other.name}::{other.model_for(AGENT)}"] = f"{other.name} · {other.model_for(AGENT)}"
    meant = {value: lineup.resolve(value) for value in texts}
    return [(one, texts[one], efforts_of(lineup.provider_for(name), split(name)[1])) for one, name in meant.items()]
