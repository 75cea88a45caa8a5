"""An import's record outlives its conversations. This takes their contacts out of its names, questions and reasons."""

import re
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from raiz.common.access import Actor
from raiz.common.json import Json
from raiz.common.text import plain
from raiz.conversations.models import Conversation
from raiz.imports.models import Import, ImportStatus, Line
from raiz.imports.readers.contacts import SHORTEST_NATIONAL_NUMBER, phone_ending

WORD = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+")
PHONE = re.compile(r"\+?\d(?:(?:_|\W){0,3}\d){6,}")
GAP = "…"


class Redaction:
    def __init__(self, contacts: Iterable[Json]) -> None:
        contacts = list(contacts)
        self._names = {_words(contact.get("name") or "") for contact in contacts}
        self._words = frozenset[str]().union(*self._names)
        endings = (phone_ending(contact.get("phone") or "") for contact in contacts)
        self._phones = {ending for ending in endings if len(ending) == SHORTEST_NATIONAL_NUMBER}

    def of(self, value: Any, *, whole_names_only: bool) -> Any:
        if isinstance(value, list):
            return [self.of(part, whole_names_only=whole_names_only) for part in value]
        if isinstance(value, dict):
            return dict(self.of([list(pair) for pair in value.items()], whole_names_only=whole_names_only))
        if not isinstance(value, str):
            return value
        named = _words(value) & self._words
        if named and whole_names_only:
            named = frozenset[str]().union(*(name for name in self._names if name <= named))
        text = WORD.sub(lambda word: GAP if plain(word[0]) in named else word[0], value) if named else value
        return PHONE.sub(lambda run: GAP if self._holds_a_phone(run[0]) else run[0], text)

    def _holds_a_phone(self, text: str) -> bool:
        digits = re.sub(r"\D", "", text)
        return any(digits[start : start + SHORTEST_NATIONAL_NUMBER] in self._phones for start in range(len(digits)))


def forget_contacts(actor: Actor, conversations: QuerySet[Conversation]) -> None:
    """An import that never held them may be of a namesake, so it loses only a whole name or a phone."""
    records = list(Import.objects.filter(agent__in=conversations.values("agent")).order_by("id"))
    if not records:
        return
    lines = Line.objects.filter(conversation__in=conversations)
    holders = set(lines.values_list("owner", flat=True))
    lines.filter(before__isnull=False).update(before=None)  # It has the earlier contact and last message.
    redaction = Redaction(conversations.values_list("contact", flat=True))
    for record in records:
        _redact(record, redaction, is_holder=record.id in holders)


def _redact(record: Import, redaction: Redaction, *, is_holder: bool) -> None:
    def redacted(value: Any) -> Any:
        return redaction.of(value, whole_names_only=not is_holder)

    stem, dot, suffix = record.file_name.rpartition(".")
    fields = {"file_name": redacted(stem) + dot + suffix if dot else redacted(suffix)}
    if not (
        record.is_busy or record.status == ImportStatus.WAITING
    ):  # Until it ends, it needs its answers as they are.
        questions = [dict(zip(one, redacted(list(one.values())), strict=True)) for one in record.questions]
        fields |= {"questions": questions, "answers": redacted(record.answers)}
        fields |= {"error_message": redacted(record.error_message)}
    if changed := {name: value for name, value in fields.items() if value != getattr(record, name)}:
        Import.objects.filter(pk=record.pk).update(**changed)
    if record.status != ImportStatus.UNDOING and (is_holder or changed or record.bad or record.ignored):
        for column in ("part", "reason"):
            for text in list(record.lines.order_by().values_list(column, flat=True).distinct()):
                if (new := redacted(text)) != text:
                    record.lines.filter(**{column: text}).update(**{column: new})


def _words(text: str) -> frozenset[str]:
    return frozenset(word for word in WORD.findall(plain(text)) if len(word) > 1)
