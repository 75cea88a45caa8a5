"""JSON Lines and JSON arrays. Each record is a conversation: the API's body, or an id with a model's chat log."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import partial
from json import JSONDecodeError, dumps
from typing import Any

import ijson
from django.utils.translation import gettext as _

from raiz.common import json
from raiz.common.json import Json
from raiz.imports.readers import chat_logs
from raiz.imports.readers.items import FilePlace, Found, Item, ReadOptions, Skipped
from raiz.imports.readers.source import MAX_LINE_LENGTH, MB, SourceFile, damaged_text, scratch_database

ARRAY_START = re.compile(r"\s*(\[\s*[{\]]|\{\s*\n\s*\")")
DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
COUNT_REPEAT = "INSERT INTO seen VALUES (?, 1) ON CONFLICT (digest) DO UPDATE SET times = times + 1 RETURNING times"

Events = Iterator[tuple[str, Any]]


def is_array(source: SourceFile) -> bool:
    """Or records that each spread over several lines."""
    return bool(ARRAY_START.match(source.start)) or (source.suffix == ".json" and source.start.startswith("["))


def is_lines(source: SourceFile) -> bool:
    return source.start.startswith("{") or (source.is_text and source.suffix in (".jsonl", ".ndjson", ".json"))


def read_array(source: SourceFile, options: ReadOptions) -> Iterator[Item]:
    return _conversations(_array_records(source), options.zone)


def read_lines(source: SourceFile, options: ReadOptions) -> Iterator[Item]:
    lines = enumerate(source.lines(), 1)
    records = (_line_record(FilePlace(number), line) for number, line in lines if not line.isspace())
    return _conversations(records, options.zone)


def _line_record(place: FilePlace, line: str) -> tuple[FilePlace, Any] | Skipped:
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


def _array_records(source: SourceFile) -> Iterator[tuple[FilePlace, Any] | Skipped]:
    position = 1
    with source.text() as text:
        chunks = (chunk.encode(errors="surrogateescape") for chunk in iter(partial(text.read, 2**16), ""))
        events: Events = ijson.basic_parse(ijson.from_iter(chunks), multiple_values=True)
        try:
            for event in events:
                if event[0] not in ("start_array", "end_array"):
                    yield _array_record(FilePlace(position), event, events)
                    position += 1
        except (ijson.JSONError, ValueError) as fault:
            cause = str(fault).partition("\n")[0].rstrip(".")[:100]  # Later lines quote the file.
            reason = _("From here on it is not valid JSON, and nothing more was read: %(cause)s.")
            yield Skipped(FilePlace(position), reason % {"cause": cause})


def _array_record(place: FilePlace, first: tuple[str, Any], events: Events) -> tuple[FilePlace, Any] | Skipped:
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


def _conversations(records: Iterable[tuple[FilePlace, Any] | Skipped], zone: tzinfo) -> Iterator[Found | Skipped]:
    with scratch_database("CREATE TABLE seen (digest PRIMARY KEY, times)") as seen:
        for record in records:
            if isinstance(record, Skipped):
                yield record
                continue
            place, value = record
            try:
                body = _body(value)
            except ValueError as fault:
                yield Skipped(place, str(fault))
                continue
            if body.get("externalId") in (None, ""):
                # Known by its content, so that importing it again adds nothing. Equal records are still two.
                digest = hashlib.sha256(dumps(value, sort_keys=True).encode()).hexdigest()[:32]
                [(times,)] = seen.execute(COUNT_REPEAT, [digest])
                body["externalId"] = f"import:{digest}:{times}"
            _give_zone(body, zone)
            yield Found(place, body)


def _give_zone(body: Json, zone: tzinfo) -> None:
    """The API would take a time that names no zone for UTC. What is not a time is left for it to refuse."""
    for holder, key in [(body, "closedAt"), *((message, "sentAt") for message in body["messages"])]:
        with suppress(KeyError, TypeError, ValueError):
            if (time := datetime.fromisoformat(holder[key])).tzinfo is None:
                holder[key] = time.replace(tzinfo=zone).isoformat()


def _body(record: Any) -> Json:
    if not isinstance(record, dict) or not isinstance(record.get("messages"), list) or not record["messages"]:
        raise ValueError(_('A conversation must be an object with a list of "messages" that is not empty.'))
    rest = dict(record)
    external_id = rest.pop("externalId", rest.pop("id", None))
    if type(external_id) is int:
        external_id = str(external_id)
    if not chat_logs.recognises(record["messages"]):
        return {**rest, "externalId": external_id}
    messages, instructions = chat_logs.convert(rest.pop("messages"))
    metadata = rest.pop("metadata") if isinstance(rest.get("metadata"), dict) else {}
    if instructions:
        rest["systemMessages"] = instructions
    return {"externalId": external_id, "messages": messages, "metadata": metadata | rest}
