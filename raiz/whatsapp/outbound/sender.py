"""Sends each conversation's bubbles one at a time, in order, and each at most once."""

from datetime import timedelta
from functools import partial

from django.apps.registry import Apps
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from raiz.conversations.operations.turns import persistently
from raiz.whatsapp import codes, graph
from raiz.whatsapp.alerts import clear_problem, report_problem
from raiz.whatsapp.models import PENDING, Delivery, State, Thread
from raiz.whatsapp.outbound import outbox
from raiz.whatsapp.outbound.bubbles import split
from raiz.whatsapp.threads import lock_thread

OUTCOME_WITHIN = timedelta(seconds=60)  # For the request's answer or, if that is lost, for a status.


def threads_to_send() -> list[str]:
    queued = Delivery.objects.filter(state=State.QUEUED)
    waits = Q(state=State.SENDING) | Q(state=State.QUEUED, due_at__gt=timezone.now())
    held_up = Delivery.objects.filter(waits, thread=OuterRef("thread"))
    return list(queued.exclude(Exists(held_up)).order_by().values_list("thread_id", flat=True).distinct())


def send_next(conversation_id: str) -> None:
    if not (claimed := _claim(conversation_id)):
        return
    thread, delivery = claimed
    try:
        wamid = graph.send_text(thread, split(delivery.message.text)[delivery.part], delivery.tracker)
    except graph.GraphError as error:
        if error.code == codes.NO_OUTCOME:  # That is as after a crash: a status settles it, or the sweep.
            return
        has_failed = persistently(partial(_record, delivery, code=error.code)) == State.FAILED
        if has_failed and error.code not in codes.ABOUT_ONE_MESSAGE:
            report_problem(thread.channel, error.code)
    else:
        persistently(partial(_record, delivery, wamid=wamid))
        if thread.channel.problem in codes.BAD_TOKEN:  # Others can still come in a status, so they wait for delivery.
            clear_problem(thread.channel)


def give_up_on_unconfirmed() -> None:
    """Sending again could repeat the message, so that is left to a person."""
    overdue = Delivery.objects.filter(state=State.SENDING, due_at__lt=timezone.now())
    for delivery_id, conversation_id in overdue.values_list("id", "thread_id"):
        with transaction.atomic():
            if (thread := lock_thread(conversation_id)) and (delivery := overdue.filter(pk=delivery_id).first()):
                outbox.give_up(thread, delivery, State.UNCONFIRMED, codes.NO_OUTCOME)


def leave_pending_to_team(apps: Apps) -> None:
    """What a backup caught on its way may have been answered or sent since, so a person decides.

    This runs in the transaction that restores the rows, on the tables as they were when the backup was made.
    """
    conversations = apps.get_model("conversations", "Conversation").objects
    deliveries, events, threads = (apps.get_model("whatsapp", name).objects for name in ("Delivery", "Event", "Thread"))
    # With no outcome in time, the sweep marks these as unconfirmed.
    deliveries.filter(state=State.QUEUED).update(state=State.SENDING, due_at=timezone.now())
    for event in events.filter(wants_answer=True):
        event.facts["restored"] = True
        event.save()
    under_way = threads.filter(Q(answer_at__isnull=False) | Q(conversation__turn_position__isnull=False))
    conversations.filter(pk__in=under_way.values("pk")).update(handed_off=True)
    if hasattr(threads.model, "held_by"):
        threads.exclude(held_by="").update(held_by="")


@transaction.atomic
def _claim(conversation_id: str) -> tuple[Thread, Delivery] | None:
    thread = lock_thread(conversation_id)
    pending = list(thread.deliveries.filter(state__in=PENDING).select_related("message")) if thread else []
    if not (thread and pending) or any(one.state == State.SENDING or one.due_at > timezone.now() for one in pending):
        return None
    delivery = pending[0]
    if not (thread.channel.is_connected and thread.is_window_open):
        code = codes.WINDOW_CLOSED if thread.channel.is_connected else codes.DISCONNECTED
        outbox.give_up(thread, delivery, State.FAILED, code)
        return None
    delivery.state, delivery.due_at, delivery.wamid = State.SENDING, timezone.now() + OUTCOME_WITHIN, ""
    delivery.attempts += 1
    delivery.save()
    return thread, delivery


@transaction.atomic
def _record(attempt: Delivery, *, wamid: str = "", code: str = "") -> str | None:
    """Return the state that this left the delivery in."""
    thread = lock_thread(attempt.thread_id)
    unsettled = Delivery.objects.filter(attempts=attempt.attempts, state__in=[State.SENDING, State.UNCONFIRMED])
    delivery = unsettled.filter(pk=attempt.pk).first()  # Its status may have come before the request's answer.
    if thread and delivery and wamid:
        outbox.advance(thread, delivery, State.SENT, wamid)
    elif thread and delivery:
        outbox.refused(thread, delivery, code)
    return delivery.state if delivery else None
