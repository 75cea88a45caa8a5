"""How far one conversation reaches: how many messages it holds, and the silence that ends it."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from typing import TypeVar

MAX_MESSAGES = 10_000  # In a conversation that is posted or imported.
SILENCE = timedelta(hours=24)

Item = TypeVar("Item")


def split_at_silences(chat: Iterable[Item], time_of: Callable[[Item], datetime | None]) -> Iterator[list[Item]]:
    """One contact's messages, as conversations. A chat that never pauses is cut where a conversation is full."""
    run: list[Item] = []
    last_time = None
    for message in chat:
        time = time_of(message)
        if len(run) == MAX_MESSAGES or (last_time and time and time - last_time >= SILENCE):
            yield run
            run = []
        run.append(message)
        last_time = time or last_time
    if run:
        yield run
