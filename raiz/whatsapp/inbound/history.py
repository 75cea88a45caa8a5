"""Chats from before the number was connected. They are stored closed, and never answered."""

from operator import itemgetter

from raiz.conversations import store
from raiz.conversations.limits import SILENCE, split_at_silences
from raiz.conversations.models import Conversation, ConversationStatus, Message
from raiz.whatsapp.models import Channel, Event, Thread
from raiz.whatsapp.threads import contact_fields, same_contact

FIELDS = ("role", "text", "external_id", "sent_at")


def import_history(channel: Channel, events: list[Event]) -> None:
    """One contact's messages, oldest first. Chunks come in any order, so the conversations they touch are redone."""
    known = events[0]
    theirs = Thread.objects.filter(same_contact(known))
    stored = set(Message.objects.filter(conversation__whatsapp__in=theirs).values_list("external_id", flat=True))
    new = [event.as_message() for event in events if event.wamid not in stored]
    if not new:
        return
    near = (known.sent_at - SILENCE, events[-1].sent_at + SILENCE)
    # Only people wrote in these, so no case or result refers to them.
    past = Conversation.objects.filter(whatsapp__in=theirs.filter(is_history=True), has_reply=False)
    touched_ids = set(past.filter(messages__sent_at__range=near).values_list("pk", flat=True))
    touched = Conversation.objects.filter(pk__in=touched_ids)
    earlier = Message.objects.filter(conversation__in=touched).order_by("conversation_id", "position")
    messages = [{name: getattr(message, name) for name in FIELDS} for message in (*earlier, *new)]
    touched.delete()

    fields = {
        "external_id": None,
        "status": ConversationStatus.CLOSED,
        "contact": contact_fields(known.phone, known.name),
    }
    time_of = itemgetter("sent_at")
    batch = [fields | {"messages": run} for run in split_at_silences(sorted(messages, key=time_of), time_of)]
    Thread.objects.bulk_create(
        Thread(conversation=conversation, channel=channel, phone=known.phone, user_id=known.user_id, is_history=True)
        for conversation in store.create_conversations(channel.agent, batch, missing_time=None)
    )
