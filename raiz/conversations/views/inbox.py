from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from raiz.agents.models import Agent
from raiz.agents.operations.agents import get_agent
from raiz.common.access import Scope
from raiz.conversations.models import ORIGIN_LABELS, CloseReason, Conversation, ConversationStatus, Origin
from raiz.conversations.operations import conversations as operations
from raiz.conversations.serializers import CloseInput, ConversationQuery
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, go_to, page
from raiz.web.serializers import validated


@page
def conversation_list(request: PageRequest, agent_id: str) -> HttpResponse:
    return _inbox(request, get_agent(request.actor, agent_id), None)


@page
def show(request: PageRequest, conversation_id: str) -> HttpResponse:
    conversation = operations.get_conversation(request.actor, conversation_id)
    return _inbox(request, get_agent(request.actor, conversation.agent_id), conversation)


@page
def changes(request: PageRequest, conversation_id: str) -> HttpResponse:
    return _news(request, operations.get_conversation(request.actor, conversation_id).revision, "conversation-changed")


@page
def list_changes(request: PageRequest, agent_id: str) -> HttpResponse:
    return _news(request, operations.open_traffic(request.actor, agent_id)["revision"], "traffic-changed")


@page
def queue_size(request: PageRequest) -> HttpResponse:
    return HttpResponse(operations.count_queue(request.actor))


@page
def close(request: PageRequest, conversation_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_CONVERSATIONS)
    conversation = operations.get_conversation(request.actor, conversation_id)
    form = Form(request, {"closeReason": CloseReason.HANDOFF if conversation.handed_off else CloseReason.RESOLVED})
    if form.is_posted:
        with form:
            operations.close_conversation(request.actor, conversation_id, **form.arguments(CloseInput))
            return done(_("Conversation closed"), "conversation-changed")
    return render(request, "conversations/_close.html", {"form": form, "reasons": CloseReason.choices})


@page
@require_POST
def delete(request: PageRequest, conversation_id: str) -> HttpResponse:
    agent_id = operations.get_conversation(request.actor, conversation_id).agent_id
    operations.delete_conversation(request.actor, conversation_id)
    return go_to(request, reverse("conversations:list", args=[agent_id]), _("Conversation deleted"))


def _news(request: PageRequest, revision: str, event: str) -> HttpResponse:
    """What asks this is redrawn only if there is news, so that nothing moves under its reader."""
    response = HttpResponse(status=204)
    return response if request.GET.get("seen") == revision else trigger_client_event(response, event)


def _inbox(request: PageRequest, agent: Agent, chosen: Conversation | None) -> HttpResponse:
    asked = {name: value for name in ("q", "origin", "closeReason", "cursor") if (value := request.GET.get(name))}
    asked = {"agentId": agent.id, "origin": chosen.origin if chosen else Origin.LIVE, **asked}
    tab = request.GET.get("tab", "")
    query = validated(ConversationQuery, asked | ({"status": tab} if tab in ConversationStatus.values else {}))
    is_filtered = bool(tab or asked.keys() & {"q", "closeReason"} or asked["origin"] != Origin.LIVE)
    # The whole list begins with the team's queue, however old its conversations are.
    pinned: list[Conversation] = []
    if not (is_filtered or "cursor" in query):
        pinned = operations.list_inbox(request.actor, in_queue=True, **query).rows
    in_queue = True if tab == "waiting" else None if is_filtered else False
    found = operations.list_inbox(request.actor, in_queue=in_queue, **query)
    shown = chosen or next((operations.get_conversation(request.actor, row.id) for row in pinned + found.rows), None)
    context = {
        "agent": agent,
        "pinned": pinned,
        "page": found,
        "conversation": shown,
        "is_chosen": bool(chosen),
        "form": Form(request, asked | {"tab": tab}),
        "is_filtered": is_filtered,
        "traffic": operations.open_traffic(request.actor, agent.id),
        "other_queues": [queue for queue in operations.list_queues(request.actor) if queue["agent"] != agent.id],
        "origins": ORIGIN_LABELS.items(),
        "reasons": CloseReason.choices,
    }
    return render(request, "conversations/inbox.html", context)
