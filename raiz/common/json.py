"""JSON that every supported database can store."""

import json
import math
import re
from typing import Any

Json = dict[str, Any]

MAX_DEPTH = 64
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class UnstorableJSON(ValueError):
    """`field` is the top-level key that holds the fault, when that is known."""

    field = ""


def loads(text: str | bytes) -> Any:
    """Parse JSON, raising ValueError for what is malformed or could not be stored."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise UnstorableJSON(f"it nests deeper than {MAX_DEPTH} levels") from None
    for field, part in value.items() if isinstance(value, dict) else [("", value)]:
        try:
            check(field, 1)
            check(part, 1)
        except UnstorableJSON as fault:
            fault.field = storable(field)
            raise
    return value


def check(value: Any, depth: int) -> None:
    if isinstance(value, str):
        if UNSTORABLE.search(value):
            raise UnstorableJSON("a text holds a NUL character or half of a surrogate pair")
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise UnstorableJSON("a number is not finite")
    elif isinstance(value, dict | list):
        if depth >= MAX_DEPTH:
            raise UnstorableJSON(f"it nests deeper than {MAX_DEPTH} levels")
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            check(part, depth + 1)


def storable(text: str) -> str:
    """For text that cannot be refused, such as a model's or a tool's answer."""
    return UNSTORABLE.sub("\ufffd", text)


def dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)
