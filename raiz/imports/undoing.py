"""Takes back what an import stored, last line first."""

from collections import defaultdict

from django.db import transaction
from django.db.models import F, Q, QuerySet, Subquery

from raiz.common.access import Actor
from raiz.conversations import store
from raiz.conversations.models import Conversation
from raiz.imports.models import Import, ImportStatus, Line, LineOutcome

BATCH_LINES = 200


def changes(record: Import) -> QuerySet[Line]:
    """The lines whose effect still stands."""
    return record.lines.filter(Q(outcome=LineOutcome.ADDED) | Q(before__isnull=False), conversation__isnull=False)


def later_import(record: Import) -> Import | None:
    """One that added to this one's conversations, and so has to be undone first."""
    touched = changes(record).values("conversation")
    last = record.lines.order_by("-id").values("id")[:1]
    later = Line.objects.filter(conversation__in=touched, outcome=LineOutcome.GROWN, id__gt=Subquery(last))
    line = later.order_by("-id").select_related("owner").first()
    return line.owner if line else None


def undo(record: Import) -> None:
    """A conversation stays as it is if a later import also held it, or if it has new messages, which need the old."""
    actor = Actor.system(record.workspace)
    remaining = changes(record).order_by("-id")
    while lines := list(remaining[:BATCH_LINES]):
        with transaction.atomic():
            locked = Conversation.objects.select_for_update(no_key=True).in_bulk(
                [line.conversation_id for line in lines]
            )
            added, heirs = [], _heirs(record, lines)
            for line in lines:
                conversation = locked.get(line.conversation_id)
                if heir := next((heir for heir in heirs[line.conversation_id] if _also_holds(heir, line)), None):
                    record.not_undone += heir.outcome == LineOutcome.KNOWN
                    _pass_on(line, heir)
                elif conversation and conversation.next_position != line.end_position:
                    record.not_undone += 1
                elif conversation and line.before:
                    store.roll_back(conversation, line.before)
                else:
                    added.append(line.conversation_id)
            Line.objects.filter(pk__in=[line.pk for line in lines]).update(conversation=None)
            store.erase(actor, Conversation.objects.filter(pk__in=added))
            record.save_if_held(not_undone=record.not_undone)
        remaining = changes(record).filter(id__lt=lines[-1].id).order_by("-id")
    record.lines.all().delete()


def _heirs(record: Import, lines: list[Line]) -> dict[str | None, list[Line]]:
    """The lines of later imports that held the same conversations, earliest first."""
    later = Line.objects.filter(conversation__in=[line.conversation_id for line in lines], id__gt=lines[-1].id)
    heirs = defaultdict(list)
    for heir in later.exclude(owner=record).exclude(owner__status=ImportStatus.UNDOING).order_by("id"):
        heirs[heir.conversation_id].append(heir)
    return heirs


def _also_holds(heir: Line, line: Line) -> bool:
    """Whether the later file had any of the messages that this line added."""
    start = (line.before or {}).get("next_position", 0)
    return heir.id > line.id and line.messages > 0 and heir.end_position > start


def _pass_on(line: Line, heir: Line) -> None:
    """The later import now answers for what this line added, so that undoing both leaves nothing."""
    counts = {"messages": F("messages") + line.messages}
    if heir.outcome != line.outcome:
        counts |= {heir.outcome: F(heir.outcome) - 1, line.outcome: F(line.outcome) + 1}
    Import.objects.filter(pk=heir.owner_id).update(**counts)
    heir.outcome, heir.messages = line.outcome, heir.messages + line.messages
    heir.before = line.before and (heir.before or {}) | line.before
    heir.end_position = max(heir.end_position, line.end_position)
    heir.save()
