"""Acts on stored events, in the order that they happened. Each is acted on and deleted in one transaction."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone, translation

from raiz.conversations import store
from raiz.conversations.models import Message
from raiz.whatsapp import codes
from raiz.whatsapp.alerts import report_problem
from raiz.whatsapp.inbound import messages
from raiz.whatsapp.inbound.history import import_history
from raiz.whatsapp.models import Channel, Event, EventKind
from raiz.whatsapp.outbound.statuses import take_status
from raiz.whatsapp.threads import lock_thread, same_contact

logger = logging.getLogger(__name__)

PAST = Q(kind__in=[EventKind.HISTORY, EventKind.HISTORY_MEDIA, EventKind.HISTORY_PROGRESS])
AT_ONCE = 50
# How long an event waits for the message that it is about, which may arrive after it.
PATIENCE: dict[str, timedelta] = {
    EventKind.EDIT: timedelta(seconds=30),
    EventKind.REVOKE: timedelta(minutes=10),
    EventKind.HISTORY_MEDIA: timedelta(hours=6),
}


def channels_with_events() -> list[str]:
    return list(_due().values_list("channel_id", flat=True).distinct())


def take_in(channel_id: str) -> None:
    """Live events come first: history gets one step, and only when none of them waits."""
    due = _due().filter(channel_id=channel_id).order_by("sent_at", "id")
    for event in list(due.exclude(PAST)[:AT_ONCE]) or due.filter(PAST)[:1]:
        is_history = event.kind == EventKind.HISTORY
        rows = due.filter(same_contact(event), kind=EventKind.HISTORY) if is_history else due.filter(pk=event.pk)
        try:
            _take(channel_id, rows)
        except Exception:
            logger.exception("A WhatsApp event of kind %s failed, and will be tried again.", event.kind)
            _step_aside(event, rows)


def _due() -> QuerySet[Event]:
    return Event.objects.filter(due_at__lte=timezone.now())


def _step_aside(event: Event, rows: QuerySet[Event]) -> None:
    """So that an event that fails holds up no other."""
    wait = timedelta(seconds=4 ** min(event.failures, 5))
    if rows.update(failures=F("failures") + 1, due_at=timezone.now() + wait) and event.failures >= 2:
        report_problem(event.channel, codes.NOT_STORED)


@transaction.atomic
def _take(channel_id: str, rows: QuerySet[Event]) -> None:
    channel = Channel.objects.select_for_update(no_key=True).filter(pk=channel_id).first()
    events = list(rows.all())  # Read under the lock: another machine may have taken them.
    if channel is None or not events:
        return
    event = events[0]
    event.channel = channel
    original = _original(event) if event.kind in PATIENCE else None
    waited = timezone.now() - event.created_at
    if event.kind in PATIENCE and original is None and waited < PATIENCE[event.kind]:
        rows.update(due_at=timezone.now() + waited / 2 + timedelta(seconds=1))
        return
    rows.delete()
    with translation.override(channel.agent.content.language):
        _act(event, events, original)


def _act(event: Event, together: list[Event], original: Message | None) -> None:
    match event.kind:
        case EventKind.MESSAGE:
            messages.take_message(event)
        case EventKind.EDIT:
            messages.take_edit(event, original)
        case EventKind.REVOKE:
            messages.take_revoke(event, original)
        case EventKind.IDENTITY:
            messages.take_identity(event)
        case EventKind.STATUS:
            take_status(event)
        case EventKind.PROBLEM:
            report_problem(event.channel, event.facts["code"])
        case EventKind.HISTORY:
            import_history(event.channel, together)
        case EventKind.HISTORY_MEDIA if original and (thread := lock_thread(original.conversation_id)):
            store.rewrite(thread.conversation, original, event.text)
        case EventKind.HISTORY_PROGRESS:
            progress = max(event.facts["progress"], event.channel.history_progress or 0)
            Channel.objects.filter(pk=event.channel_id).update(history_progress=progress)


def _original(event: Event) -> Message | None:
    named = Message.objects.filter(external_id=event.about, conversation__whatsapp__channel=event.channel)
    return (named if event.kind == EventKind.HISTORY_MEDIA else named.filter(role=event.role)).first()
