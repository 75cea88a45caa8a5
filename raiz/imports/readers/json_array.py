"""A JSON array of conversations, or conversations that each spread over several lines."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from json import detect_encoding
from typing import Any

import ijson
from django.utils.translation import gettext as _

from raiz.common import json
from raiz.imports.readers import json_records
from raiz.imports.readers.items import Item, Options, Place, Skipped
from raiz.imports.readers.source import MAX_LINE_LENGTH, MB, Source

FORMAT = "json"
START = re.compile(r"\s*(\[\s*[{\]]|\{\s*\n\s*\")")
DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

Events = Iterator[tuple[str, Any]]


def recognises(source: Source) -> bool:
    start = source.head.decode(detect_encoding(source.head), "ignore")
    return bool(START.match(start)) or (source.suffix == ".json" and start.lstrip().startswith("["))


def read(source: Source, options: Options) -> Iterator[Item]:
    return json_records.conversations(_records(source), options.zone)


def _records(source: Source) -> Iterator[tuple[Place, Any] | Skipped]:
    position = 1
    with source.text(detect_encoding(source.head)) as text:
        chunks = (chunk.encode(errors="surrogateescape") for chunk in iter(partial(text.read, 2**16), ""))
        events: Events = ijson.basic_parse(ijson.from_iter(chunks), multiple_values=True)
        try:
            for event in events:
                if event[0] not in ("start_array", "end_array"):
                    yield _record(Place(position), event, events)
                    position += 1
        except (ijson.JSONError, ValueError) as fault:
            cause = str(fault).partition("\n")[0].rstrip(".")[:100]  # Later lines quote the file.
            reason = _("From here on it is not valid JSON, and nothing more was read: %(cause)s.")
            yield Skipped(Place(position), reason % {"cause": cause})


def _record(place: Place, first: tuple[str, Any], events: Events) -> tuple[Place, Any] | Skipped:
    """Built event by event, so that a record past the limits is never held whole."""
    builder, depth, length = ijson.ObjectBuilder(), 0, 0
    kind, value = first
    while True:
        depth += DEPTH_CHANGE.get(kind, 0)
        length += len(value) if isinstance(value, str) else 1
        if length <= MAX_LINE_LENGTH:
            builder.event(kind, float(value) if isinstance(value, Decimal) else value)
        if depth == 0:
            break
        kind, value = next(events)
    if length > MAX_LINE_LENGTH:
        return Skipped(place, _("It is longer than %(limit)s MB.") % {"limit": MAX_LINE_LENGTH // MB})
    try:
        json.check(builder.value, 0)
    except json.UnstorableJSON as fault:
        return Skipped(place, _("It is not valid JSON: %(cause)s.") % {"cause": fault})
    return place, builder.value
