"""The test chat. A message is stored and shown first, and the page then asks for the reply."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from raiz.agents.operations.agents import get_agent
from raiz.common.errors import DomainError, Forbidden
from raiz.common.json import Json
from raiz.conversations.models import Conversation, Role
from raiz.conversations.operations import turns
from raiz.conversations.operations.conversations import find_test_chat, say_in_test_chat
from raiz.conversations.serializers import MessageInput
from raiz.runtime.transcript import current_node
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, page
from raiz.web.serializers import validated
from raiz.workspaces.providers import explain


@page
def send(request: PageRequest, agent_id: str) -> HttpResponse:
    """A GET starts over."""
    form = Form(request)
    if not form.is_posted:
        return _log(request, agent_id, "")
    chat_id = form.data.get("chat", "")
    try:
        request.actor.require(*say_in_test_chat.scopes)
        text = validated(MessageInput, {"role": "contact", "text": form.data.get("text", "")})["text"]
        chat_id = say_in_test_chat(request.actor, agent_id, chat_id, text).id
    except Forbidden:
        raise
    except DomainError as error:
        return _log(request, agent_id, chat_id, error)
    return trigger_client_event(_log(request, agent_id, chat_id), "test-message-sent")


@page
@require_POST
def reply(request: PageRequest, agent_id: str, chat_id: str) -> HttpResponse:
    if _awaits_reply(find_test_chat(request.actor, agent_id, chat_id)):
        try:
            turns.reply(request.actor, chat_id)
        except Forbidden:
            raise
        except DomainError as error:
            return _log(request, agent_id, chat_id, error)
    return _log(request, agent_id, chat_id)


def _awaits_reply(chat: Conversation) -> bool:
    last = chat.messages.last()
    return chat.is_open and not chat.handed_off and last is not None and last.role == Role.CONTACT


def _log(request: PageRequest, agent_id: str, chat_id: str, error: DomainError | None = None) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    context: Json = {"agent": agent, "error": error}
    if chat_id:
        chat, flow = find_test_chat(request.actor, agent_id, chat_id), agent.draft.content.flow
        said = list(chat.messages.all())
        failure = next((explain(message.error_code) for message in said if message.error_code), "")
        context |= {
            "chat": chat,
            "flow": flow,
            "failure": failure and (error.message if error else failure),
            "awaits_reply": _awaits_reply(chat),
            "current_node": current_node([message.as_said() for message in said]) or (flow.start if flow else ""),
        }
    return render(request, "agents/_chat_log.html", context)
