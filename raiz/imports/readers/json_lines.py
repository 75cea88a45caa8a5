"""JSON Lines: a conversation on each line."""

from collections.abc import Iterator
from json import JSONDecodeError, detect_encoding
from typing import Any

from django.utils.translation import gettext as _

from raiz.common import json
from raiz.imports.readers import json_records
from raiz.imports.readers.items import Item, Options, Place, Skipped
from raiz.imports.readers.source import MAX_LINE_LENGTH, MB, Source, damaged_text

FORMAT = "jsonl"


def recognises(source: Source) -> bool:
    start = source.head.decode(detect_encoding(source.head), "ignore").lstrip()
    return start.startswith("{") or source.suffix in (".jsonl", ".ndjson", ".json")


def read(source: Source, options: Options) -> Iterator[Item]:
    lines = enumerate(source.lines(detect_encoding(source.head)), 1)
    records = (_record(Place(number), line) for number, line in lines if not line.isspace())
    return json_records.conversations(records, options.zone)


def _record(place: Place, line: str) -> tuple[Place, Any] | Skipped:
    if len(line) > MAX_LINE_LENGTH:
        return Skipped(place, _("It is longer than %(limit)s MB.") % {"limit": MAX_LINE_LENGTH // MB})
    if json.UNSTORABLE.search(line):
        return Skipped(place, damaged_text())
    try:
        return place, json.loads(line.removeprefix("\ufeff").rstrip())  # Joined files keep their byte-order marks.
    except JSONDecodeError as fault:
        cause = f"{fault.msg.removesuffix(' at')} (column {fault.colno})"
    except ValueError as fault:
        cause = str(fault)
    return Skipped(place, _("It is not valid JSON: %(cause)s.") % {"cause": cause})
