from typing import NamedTuple

from django import template

from evals.cases.models import Case
from raiz.conversations.models import Conversation, Message
from raiz.runtime.transcript import Reply, replies

register = template.Library()


class Entry(NamedTuple):
    message: Message
    reply: Reply | None  # The reply that this message ends.
    case: Case | None


@register.simple_tag
def messages_with_cases(conversation: Conversation) -> list[Entry]:
    cases = {case.reply_message_id: case for case in conversation.cases.all()}
    endings = {reply.bubbles[-1].id: (reply, cases.get(reply.id)) for reply in replies(conversation.transcript())}
    return [Entry(message, *endings.get(message.id, (None, None))) for message in conversation.messages.all()]
