from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page
from raiz.whatsapp.operations import chats
from raiz.whatsapp.serializers import AnswerInput

CHANGED = "conversation-changed"


@page
def standing(request: PageRequest, conversation_id: str) -> HttpResponse:
    context = {"standing": chats.get_standing(request.actor, conversation_id)}
    return render(request, "whatsapp/_standing.html", context)


@page
def changes(request: PageRequest, conversation_id: str) -> HttpResponse:
    is_stale = request.GET.get("seen") != chats.get_standing(request.actor, conversation_id).revision
    return trigger_client_event(HttpResponse(status=204), CHANGED) if is_stale else HttpResponse(status=204)


@require_POST
@page
def answer(request: PageRequest, conversation_id: str) -> HttpResponse:
    form, context = Form(request), {"conversation_id": conversation_id, "has_focus": True}
    with form:
        chats.send_answer(request.actor, conversation_id, **form.arguments(AnswerInput))
        return trigger_client_event(render(request, "whatsapp/_answer.html", context), CHANGED)
    return render(request, "whatsapp/_answer.html", context | {"form": form})


@require_POST
@page
def send_again(request: PageRequest, conversation_id: str, message_id: str) -> HttpResponse:
    chats.send_again(request.actor, conversation_id, message_id)
    return done("", CHANGED)


@require_POST
@page
def take_over(request: PageRequest, conversation_id: str) -> HttpResponse:
    chats.take_over(request.actor, conversation_id)
    return done(_("The agent stays silent until you hand the conversation back."), CHANGED)


@require_POST
@page
def hand_back(request: PageRequest, conversation_id: str) -> HttpResponse:
    chats.hand_back(request.actor, conversation_id)
    return done(_("The agent goes on with this conversation."), CHANGED)


@require_POST
@page
def hand_back_after_faults(request: PageRequest, agent_id: str) -> HttpResponse:
    count = chats.hand_back_after_faults(request.actor, agent_id).count
    said = ngettext("%(count)s conversation was handed back.", "%(count)s conversations were handed back.", count)
    return trigger_client_event(done(said % {"count": count}, CHANGED), "channels-changed")
