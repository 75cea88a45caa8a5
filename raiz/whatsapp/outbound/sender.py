"""Sends each conversation's bubbles one at a time, in order, and each at most once."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from raiz.whatsapp import codes, graph
from raiz.whatsapp.alerts import Reason, clear_problem, hand_over, report_problem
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
        if error.code != codes.NO_OUTCOME:  # That is as after a crash: a status settles it, or the sweep.
            _record(delivery, code=error.code)
        if codes.remedy_for(error.code) == codes.Remedy.FIX_CHANNEL:
            report_problem(thread.channel, error.code)
    else:
        _record(delivery, wamid=wamid)
        if thread.channel.problem in codes.BAD_TOKEN:  # Others can still come in a status, so they wait for delivery.
            clear_problem(thread.channel)


def give_up_on_unconfirmed() -> None:
    """Sending again could repeat the message, so that is left to a person."""
    overdue = Delivery.objects.filter(state=State.SENDING, due_at__lt=timezone.now())
    for delivery_id, conversation_id in overdue.values_list("id", "thread_id"):
        with transaction.atomic():
            if (thread := lock_thread(conversation_id)) and (delivery := overdue.filter(pk=delivery_id).first()):
                outbox.give_up(thread, delivery, State.UNCONFIRMED, codes.NO_OUTCOME)


@transaction.atomic
def leave_pending_to_team() -> None:
    """What a backup caught on its way may have left since, so a person decides whether to send it."""
    Delivery.objects.filter(state=State.QUEUED).update(state=State.SENDING, due_at=timezone.now())
    awaited = Thread.objects.exclude(answer_at=None)
    for thread in awaited.select_related("conversation"):
        hand_over(thread.conversation, Reason.NOT_ANSWERED)
    awaited.update(answer_at=None)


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
def _record(attempt: Delivery, *, wamid: str = "", code: str = "") -> None:
    thread = lock_thread(attempt.thread_id)
    unsettled = Delivery.objects.filter(attempts=attempt.attempts, state__in=[State.SENDING, State.UNCONFIRMED])
    delivery = unsettled.filter(pk=attempt.pk).first()  # Its status may have come before the request's answer.
    if thread and delivery and wamid:
        outbox.advance(delivery, State.SENT, wamid)
    elif thread and delivery:
        outbox.refused(thread, delivery, code)
