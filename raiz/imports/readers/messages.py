"""For files that hold messages, which have to be gathered into conversations."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from raiz.common.json import Json
from raiz.conversations.limits import MAX_MESSAGES
from raiz.imports.readers.items import Place, Skipped

SILENCE = timedelta(hours=24)


class Said(NamedTuple):
    place: Place
    role: str
    text: str
    time: datetime | None

    def body(self) -> Json:
        return {"role": self.role, "text": self.text} | ({"sentAt": self.time.isoformat()} if self.time else {})


def split_at_silences(chat: Iterable[Said | Skipped]) -> Iterator[list[Said] | Skipped]:
    """A chat that never pauses is cut where a conversation is full."""
    run: list[Said] = []
    for said in chat:
        if isinstance(said, Skipped):
            yield said
            continue
        before = run[-1].time if run else None
        if len(run) == MAX_MESSAGES or (before and said.time and said.time - before >= SILENCE):
            yield run
            run = []
        run.append(said)
    if run:
        yield run
