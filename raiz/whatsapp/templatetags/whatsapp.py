from django import template
from django.utils import translation

from raiz.agents.models import Agent
from raiz.common.access import Actor
from raiz.common.ids import new_id
from raiz.conversations.models import Conversation
from raiz.whatsapp import codes
from raiz.whatsapp.operations.chats import ChatState, count_held_by_faults, standing_of
from raiz.whatsapp.outbound.replies import default_holding_message
from raiz.whatsapp.outbound.statuses import Mark
from raiz.whatsapp.threads import thread_of

register = template.Library()
register.filter("explained", codes.explain)


@register.simple_tag
def whatsapp_standing(conversation: Conversation) -> ChatState | None:
    thread = thread_of(conversation)
    return standing_of(thread) if thread else None


@register.filter
def mark_of(standing: ChatState, message_id: str) -> Mark | None:
    return next((mark for mark in standing.deliveries if mark.message_id == message_id), None)


@register.simple_tag
def answer_key() -> str:
    """Posting a form again, after its answer was lost, then sends nothing twice."""
    return new_id("answer")


@register.simple_tag
def held_by_faults(actor: Actor, agent_id: str) -> int:
    return count_held_by_faults(actor, agent_id)


@register.simple_tag
def usual_holding_message(agent: Agent) -> str:
    with translation.override(agent.content.language):
        return default_holding_message()
