"""OTLP over HTTP: a request's spans and its answer, in protobuf or JSON."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from raiz.common.errors import InvalidInput, TooLarge
from raiz.common.json import Json

PROTOBUF = "application/x-protobuf"
MB = 2**20
MAX_UNPACKED = 32 * MB
MAX_SPANS = 20_000  # In one request. An SDK sends 512 at a time, and a Collector 8,192.

# The other attributes are never decoded.
_WANTED = re.compile(
    r"gen_ai\.(operation\.name|conversation\.id|(in|out)put\.messages|tool\.(name|call\.\w+)|system|prompt\.0\.role)"
    r"|session\.id|raiz\.release|service\.version|error\.type|llm\.input_messages\.0\.message\.role"
    r"|openinference\.span\.kind|pydantic_ai\.(all_messages|root_conversation_id)"
).fullmatch


class SentSpan(NamedTuple):
    trace_id: str  # Ids are hexadecimal.
    span_id: str
    parent_id: str
    start_ns: int
    end_ns: int
    is_error: bool
    attributes: Json
    resource: Json  # The attributes of the process that sent it.


def unpacked(body: bytes, encoding: str) -> bytes:
    """Never inflates more than the limit."""
    try:
        match encoding.strip().lower():
            case "" | "identity":
                return body
            case "gzip":
                body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_UNPACKED + 1)
            case "deflate":
                body = zlib.decompressobj().decompress(body, MAX_UNPACKED + 1)
            case _:
                raise InvalidInput.of("body", _("Compress the request with gzip, or not at all."))
    except (OSError, EOFError, zlib.error):
        raise InvalidInput.of("body", _("The body is not compressed as Content-Encoding says.")) from None
    if len(body) > MAX_UNPACKED:
        message = _("Uncompressed, this is larger than %(limit)s MB. Send fewer spans at a time.")
        raise TooLarge(message % {"limit": MAX_UNPACKED // MB})
    return body


def spans_of(body: bytes, *, is_protobuf: bool) -> list[SentSpan]:
    spans: list[SentSpan] = []
    try:
        for span in _from_protobuf(body) if is_protobuf else _from_json(body):
            if len(spans) == MAX_SPANS:
                raise TooLarge(_("Send at most %(limit)s spans at a time.") % {"limit": MAX_SPANS})
            spans.append(span)
    except (DecodeError, ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        message = _("This is not an OTLP export of traces. Send application/x-protobuf or application/json.")
        raise InvalidInput.of("body", message) from None
    return spans


def _from_protobuf(body: bytes) -> Iterator[SentSpan]:
    for group in ExportTraceServiceRequest.FromString(body).resource_spans:
        resource = _attributes(group.resource.attributes)
        for scope in group.scope_spans:
            for span in scope.spans:
                yield SentSpan(
                    span.trace_id.hex(),
                    span.span_id.hex(),
                    span.parent_span_id.hex(),
                    span.start_time_unix_nano,
                    span.end_time_unix_nano,
                    span.status.code == Status.STATUS_CODE_ERROR,
                    _attributes(span.attributes),
                    resource,
                )


def _attributes(pairs: Iterable[KeyValue]) -> Json:
    return {pair.key: _value(pair.value) for pair in pairs if _WANTED(pair.key)}


def _value(value: AnyValue) -> Any:
    match kind := value.WhichOneof("value"):
        case "array_value":
            return [_value(one) for one in value.array_value.values]
        case "kvlist_value":
            return {pair.key: _value(pair.value) for pair in value.kvlist_value.values}
        case None | "bytes_value":
            return None
    return getattr(value, kind)


def _from_json(body: bytes) -> Iterator[SentSpan]:
    """Protobuf's own JSON reader won't do: it takes ids for base64, and OTLP writes them in hexadecimal."""
    for group in json.loads(body or b"{}").get("resourceSpans") or []:
        resource = _json_attributes(group.get("resource") or {})
        for scope in group.get("scopeSpans") or []:
            for span in scope.get("spans") or []:
                yield SentSpan(
                    (span.get("traceId") or "").lower(),
                    (span.get("spanId") or "").lower(),
                    (span.get("parentSpanId") or "").lower(),
                    int(span.get("startTimeUnixNano") or 0),
                    int(span.get("endTimeUnixNano") or 0),
                    (span.get("status") or {}).get("code") in (Status.STATUS_CODE_ERROR, "STATUS_CODE_ERROR"),
                    _json_attributes(span),
                    resource,
                )


def _json_attributes(owner: Json) -> Json:
    return {
        pair["key"]: _json_value(pair.get("value")) for pair in owner.get("attributes") or [] if _WANTED(pair["key"])
    }


def _json_value(value: Json | None) -> Any:
    match value:
        case {"stringValue": plain} | {"boolValue": plain}:
            return plain
        case {"intValue": number}:
            return int(number)
        case {"doubleValue": number}:
            return float(number)
        case {"arrayValue": array}:
            return [_json_value(one) for one in array.get("values", [])]
        case {"kvlistValue": pairs}:
            return {pair["key"]: _json_value(pair.get("value")) for pair in pairs.get("values", [])}
    return None
