"""One JSON object a line. Messages are fixed texts and ids: what a patient or a provider wrote is never logged."""

import json
import logging
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

FIELDS = ("run", "kind", "item", "status", "code", "model", "done", "total")  # What a call may give in `extra`.

_run_id: ContextVar[str | None] = ContextVar("run_id", default=None)


@contextmanager
def about_run(run_id: str) -> Iterator[None]:
    token = _run_id.set(run_id)
    try:
        yield
    finally:
        _run_id.reset(token)


class PrivateFormatter(logging.Formatter):
    """Logs where an exception happened and its type, never its text, which may quote a patient or a secret."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
            "run": _run_id.get(),
        }
        line |= {name: getattr(record, name) for name in FIELDS if hasattr(record, name)}
        if record.exc_info and record.exc_info[0]:
            kind, _, frames = record.exc_info
            line["exception"] = kind.__qualname__
            line["traceback"] = [f"{at.filename}:{at.lineno} in {at.name}" for at in traceback.extract_tb(frames)]
        return json.dumps({name: value for name, value in line.items() if value is not None}, default=str)


def _message(record: logging.LogRecord) -> str:
    message, request = record.getMessage(), getattr(record, "request", None)
    if record.name == "asyncio":  # It goes on to quote the task, with its arguments and its exception.
        return re.split(r"[\n(]", message)[0]
    if match := getattr(request, "resolver_match", None):  # A path can hold a token that signs somebody in.
        return f"{message.partition(':')[0]}: /{match.route}"
    return message
