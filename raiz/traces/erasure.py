"""Spans repeat what contacts wrote. They go with their conversation, and by themselves once no more are expected."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from raiz.common.access import Actor
from raiz.conversations.models import Conversation, Message, Role
from raiz.traces.models import Fate, Span, Stretch, Tally
from raiz.traces.steps import history_of

WAIT_FOR_PARENT = timedelta(hours=1)
WAIT_FOR_SPANS = timedelta(days=2)
AT_ONCE = 2_000  # Spans deleted in one transaction.
STRETCHES_AT_ONCE = 200


def forget_spans(actor: Actor, conversations: QuerySet[Conversation]) -> None:
    """The spans' ids stay for a while, so that a repeat is known as one."""
    stretches = list(Stretch.objects.filter(conversation__in=conversations))
    if not stretches:
        return
    ids, digests = [one.id for one in stretches], {one.digest for one in stretches}
    agents = {one.agent_id for one in stretches}
    Span.objects.filter(Q(stretch__in=ids) | Q(stretch=None, digest__in=digests)).update(step=None, history="", key="")
    Stretch.objects.filter(pk__in=ids).update(erased_at=timezone.now())
    # The same contact's other conversations repeat this one in their history.
    others = Stretch.objects.filter(agent__in=agents, digest__in=digests, erased_at=None)
    Span.objects.filter(stretch__in=others).update(history="")
    # A trace that still waits for its conversation id can be told only by its words.
    said = Message.objects.filter(conversation__in=conversations, role=Role.CONTACT)
    written = set(said.values_list("text", flat=True))
    waiting = Span.objects.filter(stretch=None, agent__in=agents, step__isnull=False)
    traces = set(Span.objects.filter(stretch__in=ids).values_list("trace_id", flat=True))
    for trace_id, step, history in waiting.values_list("trace_id", "step", "history").iterator():
        if written.intersection([*step["asked"], *(line["text"] for line in history_of(history))]):
            traces.add(trace_id)
    erased = [key for key, trace_id in waiting.values_list("id", "trace_id") if trace_id in traces]
    Span.objects.filter(pk__in=erased).update(step=None, history="")


def forget_old() -> None:
    now = timezone.now()
    loose = Span.objects.filter(stretch=None, created_at__lt=now - WAIT_FOR_PARENT)
    for agent_id in set(loose.values_list("agent", flat=True)[:AT_ONCE]):
        with transaction.atomic():
            Tally.lock(agent_id)
            batch = Span.objects.filter(
                pk__in=list(loose.filter(agent=agent_id).values_list("pk", flat=True)[:AT_ONCE])
            )
            if orphans := batch.filter(step__isnull=False).count():
                Tally.add(agent_id, Fate.NO_CONVERSATION, orphans)
            batch.delete()
    quiet = Stretch.objects.filter(heard_at__lt=now - WAIT_FOR_SPANS)
    for agent_id in set(quiet.values_list("agent", flat=True)[:STRETCHES_AT_ONCE]):
        with transaction.atomic():
            Tally.lock(agent_id)
            ids = list(quiet.filter(agent=agent_id).values_list("pk", flat=True)[:STRETCHES_AT_ONCE])
            Span.objects.filter(stretch__in=ids).delete()
            Stretch.objects.filter(pk__in=ids).update(heard_at=None)
            Stretch.objects.filter(pk__in=ids, conversation=None, erased_at=None).delete()
