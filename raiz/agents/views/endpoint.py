"""The dialog that sets up an agent which runs elsewhere, and its card on the canvas."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from raiz.agents import labels
from raiz.agents.content_input import EndpointInput
from raiz.agents.operations.agents import create_agent, get_agent
from raiz.agents.operations.drafts import update_draft
from raiz.agents.operations.tools import list_secret_hosts, try_endpoint
from raiz.agents.serializers import AgentInput
from raiz.agents.views import tool_form
from raiz.common.access import Scope
from raiz.common.errors import InvalidState
from raiz.common.json import Json
from raiz.runtime.content import Content, Endpoint
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, go_to, page
from raiz.web.serializers import arguments, validated
from raiz.workspaces.providers import explain

ABOUT_THE_AGENT = ("name", "instructions", "language", "timezone")


@page
def connect(request: PageRequest) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    initial = {"language": request.user.language, "timezone": request.user.timezone, "protocol": "n8n"}
    form = Form(request, initial, lists=tool_form.LISTS)
    if form.is_posted and "try" not in form.values:
        with form:
            typed = {name: form.values.get(name, "") for name in ABOUT_THE_AGENT}
            fields = arguments(AgentInput, typed | {"settings": {"evalGate": True}})
            agent = create_agent(request.actor, **fields, endpoint=_endpoint(form))
            return go_to(request, f"/agents/{agent.id}")
    return _dialog(request, form, {"languages": settings.LANGUAGES})


@page
def edit(request: PageRequest, agent_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    agent = get_agent(request.actor, agent_id)
    endpoint = agent.draft.content.endpoint or Endpoint(url="")
    initial = {"protocol": endpoint.protocol, "release": endpoint.release or "", "seen": _mark(endpoint)}
    form = Form(request, initial | tool_form.request_values(endpoint.request), lists=tool_form.LISTS)
    if form.is_posted and "try" not in form.values:
        with form:
            if form.values.get("seen") != initial["seen"]:
                form.values["seen"] = initial["seen"]
                raise InvalidState(_("Someone else has just changed this. Cancel to keep that, or save again."))
            update_draft(request.actor, agent_id, endpoint=_endpoint(form))
            return done("", "draft-changed")
    return _dialog(request, form, {"agent": agent})


@page
def card(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    return render(request, "agents/_endpoint_card.html", {"agent": agent, "content": agent.draft.content})


def _mark(endpoint: Endpoint) -> str:
    return Content(instructions="", endpoint=endpoint).sha256


def _endpoint(form: Form) -> Endpoint:
    chosen = {"protocol": form.values.get("protocol", ""), "release": form.values.get("release", "").strip() or None}
    return Endpoint.model_validate(validated(EndpointInput, chosen | tool_form.request_from(form.values)))


def _dialog(request: PageRequest, form: Form, context: Json) -> HttpResponse:
    if "try" in form.values:
        with form:
            text = form.values.get("message", "").strip() or _("Hello")
            context["turn"] = turn = try_endpoint(request.actor, _endpoint(form), text)
            context["failure"] = turn.failure and explain(turn.failure.code, turn.failure.detail)
    context |= {
        "form": form,
        "protocols": labels.PROTOCOLS.items(),
        "headers": tool_form.pairs(form.values, "header"),
        "body": tool_form.pairs(form.values, "body"),
        "secrets": list_secret_hosts(request.actor).items(),
    }
    return render(request, "agents/_endpoint.html", context)
