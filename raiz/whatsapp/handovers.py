"""When a WhatsApp contact starts and stops waiting for the team. Callers hold the conversation's lock."""

from django.db.models import Q

from raiz.conversations import waiting
from raiz.conversations.models import Message, Role
from raiz.whatsapp.alerts import Reason, tell_team
from raiz.whatsapp.models import Thread
from raiz.whatsapp.threads import newer_conversation


def hand_over(thread: Thread, reason: Reason, held_by: str = "") -> None:
    """Put the contact in the team's queue, however old the conversation is, unless they have gone on in another."""
    conversation = thread.conversation
    if conversation.is_open or not newer_conversation(thread):
        if not conversation.handed_off:
            thread.held_by = held_by
        conversation.reopen()
        conversation.handed_off = True
        conversation.save()
        waiting.start(conversation, after_reply=reason == Reason.HANDED_OVER)
    thread.save()
    tell_team(conversation, reason)


def note_answer(thread: Thread, answer: Message) -> None:
    """WhatsApp has accepted the whole of an answer. It ends the wait, unless something since has begun another."""
    conversation = thread.conversation
    later = conversation.messages.filter(Q(role=Role.AGENT) | Q(undelivered=True), position__gt=answer.position)
    if not conversation.waiting_since or (answer.role == Role.AGENT and conversation.handed_off) or later.exists():
        return
    waiting.stop(conversation)
    if conversation.handed_off and thread.asked_at:
        waiting.start(conversation)
