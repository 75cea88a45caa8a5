"""A JSON record is a conversation: the API's body, or an id with OpenAI chat messages."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any

from django.utils.translation import gettext as _

from raiz.common.json import Json
from raiz.imports.readers import openai_chat
from raiz.imports.readers.items import Found, Place, Skipped
from raiz.imports.readers.scratch import scratch_database

COUNT_REPEAT = "INSERT INTO seen VALUES (?, 1) ON CONFLICT (digest) DO UPDATE SET times = times + 1 RETURNING times"


def conversations(records: Iterable[tuple[Place, Any] | Skipped], zone: tzinfo) -> Iterator[Found | Skipped]:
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
                digest = hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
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
    if not openai_chat.recognises(record["messages"]):
        return {**rest, "externalId": external_id}
    messages, instructions = openai_chat.convert(rest.pop("messages"))
    metadata = rest.pop("metadata") if isinstance(rest.get("metadata"), dict) else {}
    if instructions:
        rest["systemMessages"] = instructions
    return {"externalId": external_id, "messages": messages, "metadata": metadata | rest}
