"""Which conversation a contact is in. A contact is known by a user id, a phone number, or both."""

from django.db.models import Q, QuerySet

from raiz.common.json import Json
from raiz.conversations.models import Conversation
from raiz.whatsapp.models import Event, Thread


def same_contact(known: Event | Thread) -> Q:
    """A number can pass to another person, so it decides only when a user id is missing."""
    by_phone = Q(phone=known.phone) if known.phone else Q(pk__in=[])
    by_either = Q(user_id=known.user_id) | (by_phone & Q(user_id="")) if known.user_id else by_phone
    return Q(channel_id=known.channel_id) & by_either


def threads_of(known: Event | Thread) -> QuerySet[Thread]:
    """The contact's live conversations, the latest first."""
    return Thread.objects.filter(same_contact(known), is_history=False).order_by("-pk")


def newer_conversation(thread: Thread) -> str | None:
    return threads_of(thread).filter(pk__gt=thread.pk).values_list("pk", flat=True).first()


def lock_thread(conversation_id: str | None) -> Thread | None:
    """None if it was erased meanwhile."""
    conversation = Conversation.objects.select_for_update(no_key=True).filter(pk=conversation_id or "").first()
    return thread_of(conversation) if conversation else None


def thread_of(conversation: Conversation) -> Thread | None:
    thread = Thread.objects.select_related("channel").filter(pk=conversation.pk).first()
    if thread:
        thread.conversation = conversation
    return thread


def lock_latest(event: Event) -> Thread | None:
    return lock_thread(threads_of(event).values_list("pk", flat=True).first())


def start_thread(event: Event, previous: Thread | None) -> Thread:
    channel = event.channel
    conversation = Conversation.objects.create(
        workspace_id=channel.workspace_id,
        agent_id=channel.agent_id,
        contact=previous.conversation.contact if previous else {},
    )
    carried = {name: getattr(previous, name) for name in ("phone", "user_id", "contact_wrote_at")} if previous else {}
    return Thread.objects.create(conversation=conversation, channel=channel, **carried)


def learn_contact(thread: Thread, phone: str, user_id: str, name: str = "") -> None:
    thread.phone, thread.user_id = phone or thread.phone, user_id or thread.user_id
    thread.conversation.contact = thread.conversation.contact | contact_fields(phone, name)


def contact_fields(phone: str, name: str) -> Json:
    return {field: value for field, value in (("name", name), ("phone", phone and f"+{phone}")) if value}
