"""Validates what a reader found, and stores it in batches, or only foresees what storing it would do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import chain

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from rest_framework.serializers import ValidationError

from raiz.common import json
from raiz.common.bulk import insert_many
from raiz.common.errors import DomainError
from raiz.common.json import Json
from raiz.conversations import store
from raiz.conversations.limits import SILENCE
from raiz.conversations.models import CloseReason, Conversation, Message
from raiz.imports.models import Import, ImportStatus, Line, LineOutcome
from raiz.imports.readers.contacts import are_different, own_id
from raiz.imports.readers.items import FilePlace, Found, ImportQuestion, Item, Skipped
from raiz.imports.serializers import ImportedConversationInput
from raiz.runtime.tools import ESCALATE, GO_TO, SEARCH, TRANSFER
from raiz.web.serializers import invalid_input

BATCH_MESSAGES = 2000
BATCH_CHARACTERS = 2_000_000
MAX_TOOL_CHOICES = 100
MAX_LISTED_SKIPS = 10_000  # Of each kind. The rest are only counted.
SAMPLE_CONVERSATIONS, SAMPLE_MESSAGES, SAMPLE_CHARACTERS = 3, 12, 600
# What storing may change in a conversation that was already there.
CHANGEABLE = (
    *("channel", "contact", "metadata", "escalated", "handed_off"),
    *("status", "close_reason", "close_label", "closed_at"),
    *("message_count", "next_position", "last_message_at", "preview", "has_reply"),
)

Known = dict[str | None, Conversation]  # By externalId.


def store_items(record: Import, items: Iterator[Item]) -> None:
    """Leaves the questions and the counts in `record`. With a question open, there is nothing to take."""
    questions = {}
    for item in items:
        if not isinstance(item, ImportQuestion):
            items = chain([item], items)
            break
        questions[item.key] = asdict(item)  # One is asked again if its answer turns out wrong.
    record.questions = list(questions.values())
    counts, hand_overs = Counter[str](), HandOvers(record.answers.get("transferTool", ""))
    for batch in _batches(item for item in items if not isinstance(item, ImportQuestion)):
        found, lines = _validated(record, batch)
        for item in found:
            hand_overs.mark(item.body)
        with transaction.atomic():
            known = _tell_apart(record, found)
            misdated = _misdated(found, known)
            lines += [_refused(record, item, store.ExternalIdConflict("")) for item in found if item.place in misdated]
            found = [item for item in found if item.place not in misdated]
            lines += (_foresee if record.status == ImportStatus.READING else _store)(record, found, known)
            listed = []
            for line in lines:
                counts.update({line.outcome: 1, "messages": line.messages})
                if line.reason is None or counts[line.outcome] <= MAX_LISTED_SKIPS:
                    listed.append(line)
            record.save_if_held(**counts)
            insert_many(Line, (line for line in listed if line.reason or record.status == ImportStatus.IMPORTING))
        vars(record).update(counts)
    if hand_overs.called or hand_overs.named:
        record.questions.append(asdict(hand_overs.question()))


class HandOvers:
    """Marks as handed over the conversations that call a tool which the user named."""

    def __init__(self, answer: str) -> None:
        self.answer = answer
        self.named = {name.strip().casefold() for name in answer.split(",")} - {""}
        self.called: set[str] = set()

    def mark(self, fields: Json) -> None:
        tools = {call["name"] for message in fields["messages"] for call in message.get("tool_calls", ())}
        self.called |= {tool for tool in tools if len(self.called) < MAX_TOOL_CHOICES or tool.casefold() in self.named}
        if any(tool.casefold() in self.named for tool in tools):
            fields["handed_off"] = True
            if fields.get("close_reason") in (None, CloseReason.UNKNOWN):
                fields["close_reason"] = CloseReason.HANDOFF

    def question(self) -> ImportQuestion:
        offered = sorted(self.called - {ESCALATE, GO_TO, SEARCH, TRANSFER})
        choices = {
            "": _("None of them"),
            **{tool: tool for tool in offered},
            self.answer: self.answer or _("None of them"),
        }
        if unseen := sorted(self.named - {tool.casefold() for tool in self.called}):
            choices[self.answer] += " " + _("(no conversation calls %(tools)s)") % {"tools": ", ".join(unseen)}
        return ImportQuestion(
            "transferTool", _("Which tool hands a conversation over to a person?"), choices, self.answer
        )


def _batches(items: Iterable[Found | Skipped]) -> Iterator[list[Found | Skipped]]:
    batch, messages, characters = list[Found | Skipped](), 0, 0
    for item in items:
        batch.append(item)
        messages += len(item.body["messages"]) + 1 if isinstance(item, Found) else 1
        characters += len(json.dumps(item.body)) if isinstance(item, Found) else 0
        if messages >= BATCH_MESSAGES or characters >= BATCH_CHARACTERS:
            yield batch
            batch, messages, characters = [], 0, 0
    if batch:
        yield batch


def _validated(record: Import, batch: list[Found | Skipped]) -> tuple[list[Found], list[Line]]:
    shape, fixed = ImportedConversationInput(), {"agentId": record.agent_id, "status": "closed"}
    found, lines = [], []
    for item in batch:
        if isinstance(item, Skipped):
            lines.append(
                _line(record, item.place, LineOutcome.BAD if item.is_bad else LineOutcome.IGNORED, reason=item.reason)
            )
            continue
        try:
            found.append(Found(item.place, shape.run_validation(item.body | fixed)))
        except ValidationError as invalid:
            lines.append(_refused(record, item, invalid_input(invalid.detail)))
    return found, lines


def _tell_apart(record: Import, found: list[Found]) -> Known:
    """Give a conversation an id of its own if another contact's has the file's. Return those that are stored."""
    ids = [(item.body["external_id"], own_id(item.body["external_id"], item.body.get("contact", {}))) for item in found]
    rows = Conversation.objects.filter(agent_id=record.agent_id, external_id__in=list(chain.from_iterable(ids)))
    known = {row.external_id: row for row in rows}
    contacts = {external_id: row.contact for external_id, row in known.items()}
    for item, (shared, own) in zip(found, ids, strict=True):
        contact = item.body.get("contact", {})
        if own in known or are_different(contacts.setdefault(shared, contact), contact):
            item.body["external_id"] = own
    return known


def _misdated(found: list[Found], known: Known) -> set[FilePlace]:
    """Those that would add to a stored conversation which opens alike, but on another day and for nobody known."""
    growing = [
        (item, row)
        for item in found
        if (row := known.get(item.body["external_id"]))
        and len(item.body["messages"]) > row.message_count
        and not any(value and row.contact.get(detail) for detail, value in item.body.get("contact", {}).items())
    ]
    firsts = Message.objects.filter(conversation__in=[row for _item, row in growing], position=0)
    began = dict(firsts.values_list("conversation_id", "sent_at"))
    times = ((item.place, item.body["messages"][0].get("sent_at"), began.get(row.id)) for item, row in growing)
    return {place for place, posted, stored in times if posted and stored and abs(posted - stored) >= SILENCE}


def _foresee(record: Import, found: list[Found], known: Known) -> list[Line]:
    for item in found[: SAMPLE_CONVERSATIONS - len(record.sample)]:
        record.sample.append(_sample(item.body))
    lines = []
    for item in found:
        conversation, messages = known.get(item.body["external_id"]), item.body["messages"]
        try:
            count = len(store.beyond_stored(conversation, messages) if conversation else messages)
        except DomainError as refusal:
            lines.append(_refused(record, item, refusal))
        else:
            lines.append(_line(record, item.place, _outcome(conversation is None, count), messages=count))
    return lines


def _store(record: Import, found: list[Found], known: Known) -> list[Line]:
    fresh = [item for item in found if item.body["external_id"] not in known]
    # Conversations are stored together unless one is refused or repeated, and then one by one.
    with suppress(DomainError, IntegrityError), transaction.atomic():
        created = store.create_conversations(record.agent, [item.body for item in fresh], missing_time=record.at)
        lines = [_stored(record, item, conversation, None) for item, conversation in zip(fresh, created, strict=True)]
        return lines + [_store_one(record, item) for item in found if item.body["external_id"] in known]
    return [_store_one(record, item) for item in found]


def _store_one(record: Import, item: Found) -> Line:
    same_id = Conversation.objects.filter(agent_id=record.agent_id, external_id=item.body["external_id"])
    before = same_id.select_for_update(no_key=True).values(*CHANGEABLE).first()
    try:
        with transaction.atomic():
            conversation = store.store_conversation(record.agent, item.body, missing_time=record.at).row
    except DomainError as refusal:
        return _refused(record, item, refusal)
    return _stored(record, item, conversation, before and dict(before))


def _stored(record: Import, item: Found, conversation: Conversation, before: Json | None) -> Line:
    count = conversation.message_count - (before["message_count"] if before else 0)
    changed = {name: value for name, value in (before or {}).items() if value != getattr(conversation, name)}
    return _line(
        record,
        item.place,
        _outcome(before is None, count),
        conversation_id=conversation.id,
        messages=count,
        end_position=conversation.next_position if count or changed else len(item.body["messages"]),
        before={name: value and str(value) if name.endswith("_at") else value for name, value in changed.items()}
        or None,
    )


def _outcome(is_new: bool, new_messages: int) -> LineOutcome:
    return LineOutcome.ADDED if is_new else LineOutcome.GROWN if new_messages else LineOutcome.KNOWN


def _refused(record: Import, item: Found, refusal: DomainError) -> Line:
    reason = refusal.message
    if isinstance(refusal, store.ExternalIdConflict):
        reason = _("The conversation %(id)r is already there with other messages. Delete that one, or change the id.")
        reason %= {"id": item.body["external_id"]}
    return _line(record, item.place, LineOutcome.BAD, reason=reason)


def _line(record: Import, place: FilePlace, outcome: LineOutcome, *, reason: str = "", **fields: object) -> Line:
    part, why = json.storable(place.part[:200]), json.storable(reason[:1000]) or None
    return Line(owner_id=record.id, line=place.line, part=part, outcome=outcome.value, reason=why, **fields)


def _sample(fields: Json) -> Json:
    contact = fields.get("contact", {})
    messages = [
        {
            "role": message["role"],
            "text": message["text"][:SAMPLE_CHARACTERS],
            "time": message.get("sent_at") and message["sent_at"].isoformat(),
            "tools": [call["name"] for call in message.get("tool_calls", [])],
        }
        for message in fields["messages"][:SAMPLE_MESSAGES]
    ]
    title = contact.get("name") or contact.get("phone") or fields["external_id"]
    return {"title": title, "messages": messages, "more": len(fields["messages"]) - len(messages)}
