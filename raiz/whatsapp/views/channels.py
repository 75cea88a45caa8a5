from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.agents.operations.agents import agents_of
from raiz.common.access import Scope
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page
from raiz.whatsapp.operations import channels
from raiz.whatsapp.serializers import ChannelChanges, ChannelInput

CHANGED = "channels-changed"


@page
def channel_list(request: PageRequest) -> HttpResponse:
    context = {"channels": channels.list_channels(request.actor), "has_agents": bool(_agents(request))}
    return render(request, "whatsapp/channels.html", context)


@page
def connect(request: PageRequest) -> HttpResponse:
    request.actor.require(Scope.ADMIN)
    form = Form(request, {"agentAnswers": True}, flags=["agentAnswers"])
    if form.is_posted:
        with form:
            channels.connect_channel(request.actor, **form.arguments(ChannelInput))
            return done(_("Number connected. Now set up its webhook in Meta."), CHANGED)
    return render(request, "whatsapp/_channel_form.html", {"form": form, "agents": _agents(request)})


@page
def edit(request: PageRequest, channel_id: str) -> HttpResponse:
    channel = channels.get_channel(request.actor, channel_id)
    stored = {
        "agentId": channel.agent_id,
        "businessAccountId": channel.business_account_id,
        "agentAnswers": channel.agent_answers,
        "holdingMessage": channel.holding_message,
    }
    form = Form(request, stored, flags=["agentAnswers"], optional=["accessToken", "appSecret"])
    if form.is_posted:
        with form:
            channels.update_channel(request.actor, channel_id, **form.arguments(ChannelChanges))
            return done(_("Saved"), CHANGED)
    context = {"form": form, "agents": _agents(request, channel.agent_id), "channel": channel}
    return render(request, "whatsapp/_channel_form.html", context)


@require_POST
@page
def check(request: PageRequest, channel_id: str) -> HttpResponse:
    findings = channels.check_channel(request.actor, channel_id)
    context = {"findings": findings, "channel": channels.get_channel(request.actor, channel_id)}
    return render(request, "whatsapp/_channel.html", context)


@require_POST
@page
def history(request: PageRequest, channel_id: str) -> HttpResponse:
    channels.request_history(request.actor, channel_id)
    return done(_("History requested. It arrives in parts, and may take hours."))


@require_POST
@page
def disconnect(request: PageRequest, channel_id: str) -> HttpResponse:
    channels.disconnect_channel(request.actor, channel_id)
    return done(_("The number was disconnected."), CHANGED)


def _agents(request: PageRequest, chosen_id: str = "") -> list[tuple[str, str]]:
    """One that runs elsewhere never answers a number, so it is listed only if this one is already its own."""
    agents = agents_of(request.actor).order_by("name")
    return [(agent.id, agent.name) for agent in agents if agent.id == chosen_id or not agent.content.endpoint]
