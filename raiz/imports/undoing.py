"""Takes back what an import stored, last line first."""

from django.db import transaction
from django.db.models import Q, QuerySet, Subquery

from raiz.common.access import Actor
from raiz.conversations import store
from raiz.conversations.models import Conversation
from raiz.imports import lease
from raiz.imports.models import Import, Line, Outcome

BATCH_LINES = 200


def changes(record: Import) -> QuerySet[Line]:
    """The lines whose effect still stands."""
    return record.lines.filter(Q(outcome=Outcome.ADDED) | Q(before__isnull=False), conversation__isnull=False)


def later_import(record: Import) -> Import | None:
    """One that added to this one's conversations, and so has to be undone first."""
    touched = changes(record).values("conversation")
    last = record.lines.order_by("-id").values("id")[:1]
    later = Line.objects.filter(conversation__in=touched, outcome=Outcome.GROWN, id__gt=Subquery(last))
    line = later.order_by("-id").select_related("owner").first()
    return line.owner if line else None


def undo(record: Import) -> None:
    """A conversation that has been written to since is left as it is, because its new messages need the old."""
    actor = Actor.system(record.workspace)
    remaining = changes(record).order_by("-id")
    while lines := list(remaining[:BATCH_LINES]):
        with transaction.atomic():
            locked = Conversation.objects.select_for_update(no_key=True).in_bulk(
                [line.conversation_id for line in lines]
            )
            added = []
            for line in lines:
                conversation = locked.get(line.conversation_id)
                if conversation and conversation.next_position != line.end_position:
                    record.not_undone += 1
                elif conversation and line.before:
                    store.roll_back(conversation, line.before)
                else:
                    added.append(line.conversation_id)
            Line.objects.filter(pk__in=[line.pk for line in lines]).update(conversation=None)
            store.erase(actor, Conversation.objects.filter(pk__in=added))
            lease.save(record, not_undone=record.not_undone)
        remaining = changes(record).filter(id__lt=lines[-1].id).order_by("-id")
    record.lines.all().delete()
