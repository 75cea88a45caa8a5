from typing import NamedTuple

from django import template

from evals.cases.check_rows import CheckRow
from evals.cases.models import Case, Personality
from raiz.common.json import Json
from raiz.conversations.models import Conversation, Message
from raiz.runtime.transcript import Reply, replies

register = template.Library()


class Entry(NamedTuple):
    message: Message
    reply: Reply | None  # The reply that this message ends.
    case: Case | None


@register.filter
def as_row(check: Json) -> CheckRow:
    return CheckRow.of(check)


@register.simple_tag
def messages_with_cases(conversation: Conversation) -> list[Entry]:
    cases = {case.reply_message_id: case for case in conversation.cases.all()}
    endings = {reply.bubbles[-1].id: (reply, cases.get(reply.id)) for reply in replies(conversation.transcript())}
    return [Entry(message, *endings.get(message.id, (None, None))) for message in conversation.messages.all()]


@register.filter
def personality_name(personality: str | Json) -> str:
    return str(Personality(personality).label if isinstance(personality, str) else personality["name"])
