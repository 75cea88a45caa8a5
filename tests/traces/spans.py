"""OTLP's JSON, written by hand, for shapes that the instrumented agent does not make."""

import json
import time
from itertools import count

NOW = int(time.time()) - 3600
HOUR = 3600
_ids = count(1)


def said(*texts):
    """The contact and the agent in turns, the contact first."""
    return [message("assistant" if at % 2 else "user", text) for at, text in enumerate(texts)]


def message(role, *parts):
    return {"role": role, "parts": [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts]}


def span(attributes, *, at=0, under=None, failed=False):
    number = next(_ids)
    return {
        "traceId": under["traceId"] if under else f"{number:032X}",
        "spanId": f"{number:016x}",
        "parentSpanId": under["spanId"] if under else "",
        "startTimeUnixNano": str((NOW + at) * 10**9),
        "endTimeUnixNano": (NOW + at + 1) * 10**9,
        "status": {"code": 2 if failed else 0},
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items() if value],
    }


def chat(key, given, *answer, operation="chat", **options):
    attributes = {
        "gen_ai.operation.name": operation,
        "gen_ai.conversation.id": key,
        "gen_ai.input.messages": given if isinstance(given, str) else json.dumps(given),
        "gen_ai.output.messages": answer and json.dumps([message("assistant", *answer)]),
    }
    return span(attributes, **options)


def export(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}
