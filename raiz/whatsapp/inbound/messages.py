"""What a live message, or a change to one, does to its conversation."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.conversations import store
from raiz.conversations.models import Conversation, Message, Role
from raiz.whatsapp.handovers import note_answer
from raiz.whatsapp.inbound.texts import labelled
from raiz.whatsapp.models import WINDOW, Event, Thread
from raiz.whatsapp.outbound.takeovers import give_to_team
from raiz.whatsapp.threads import learn_contact, lock_latest, lock_thread, start_thread, threads_of

LONGEST_BURST = timedelta(seconds=20)  # Someone who never pauses is still answered.


def take_message(event: Event) -> None:
    thread = lock_latest(event)
    if thread is None or not _belongs(event, thread.conversation):
        thread = start_thread(event, thread)
    learn_contact(thread, event.phone, event.user_id, event.name)
    message = event.as_message()
    is_last = _place(thread.conversation, message)
    if event.role == Role.TEAM:
        give_to_team(thread, has_answered=is_last)
        note_answer(thread, message)
    else:
        thread.contact_wrote_at = max(event.sent_at, thread.contact_wrote_at or event.sent_at)
        threads_of(thread).filter(contact_wrote_at__lt=thread.contact_wrote_at).update(
            contact_wrote_at=thread.contact_wrote_at
        )
        if "audio" in event.facts:
            thread.voice_notes.create(message=message, media_id=event.facts["audio"])
        if event.wants_answer and event.facts.get("restored"):  # It may have been answered since the backup.
            give_to_team(thread, has_answered=False)
        if event.wants_answer:
            now, pause = timezone.now(), timedelta(seconds=settings.RAIZ_WHATSAPP_PAUSE)
            thread.asked_at = thread.asked_at or now
            thread.answer_at = min(now + pause, thread.asked_at + max(LONGEST_BURST, pause))
    thread.save()


def take_edit(event: Event, original: Message | None) -> None:
    """What a reply answered is never rewritten, or a replay would judge it by words that it never saw."""
    thread = lock_thread(original.conversation_id) if original else None
    if thread and original and (event.role == Role.TEAM or original in _unanswered(thread.conversation)):
        store.rewrite(thread.conversation, original, event.text)
    elif event.role == Role.CONTACT:
        event.text = labelled(_("Edited message"), event.text)
        take_message(event)


def take_revoke(event: Event, original: Message | None) -> None:
    thread = lock_thread(original.conversation_id) if original else None
    if thread is None or original is None:
        return
    if event.role == Role.TEAM:
        store.retract(thread.conversation, original)
    elif original in _unanswered(thread.conversation):
        label = labelled(_("Deleted message"))
        store.rewrite(thread.conversation, original, label)
        thread.voice_notes.filter(message=original).delete()
        if not _unanswered(thread.conversation).exclude(text=label):
            Thread.objects.filter(pk=thread.pk).update(asked_at=None, answer_at=None)
    else:
        event.text = labelled(_("Deleted an earlier message"))
        _place(thread.conversation, event.as_message())


def take_identity(event: Event) -> None:
    for conversation_id in threads_of(event).values_list("pk", flat=True):
        if thread := lock_thread(conversation_id):
            if event.facts["phone"] or event.facts["user_id"]:  # They change together, so neither old one holds.
                thread.phone = thread.user_id = ""
            learn_contact(thread, event.facts["phone"], event.facts["user_id"])
            store.append(thread.conversation, [])  # Saves it, and lets a search find the new number.
            thread.save()


def _belongs(event: Event, conversation: Conversation) -> bool:
    """The team may correct a closing reply, and a contact may react to it. Anything else starts anew."""
    is_recent = event.sent_at - (conversation.last_message_at or conversation.created_at) < WINDOW
    return conversation.is_open or (is_recent and not event.wants_answer)


def _place(conversation: Conversation, message: Message) -> bool:
    """Webhooks come in any order, so it goes before later messages that nobody has answered. Return if it is last."""
    later = _unanswered(conversation).filter(sent_at__gt=message.sent_at).first()
    store.insert_before(conversation, message, later)
    return later is None


def _unanswered(conversation: Conversation) -> QuerySet[Message]:
    answers = conversation.messages.exclude(role=Role.CONTACT).aggregate(last=Max("position", default=-1))
    reserved = -1 if conversation.turn_position is None else conversation.turn_position
    return conversation.messages.filter(position__gt=max(answers["last"], reserved))
