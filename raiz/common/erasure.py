"""The one list of what must happen before conversations, or a whole agent, are deleted.

Each app that keeps something about them adds an `Eraser` as it loads, so they run in the order of `INSTALLED_APPS`.
They run in the transaction that deletes, and any of them may refuse by raising.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from raiz.common.access import Actor


@dataclass(frozen=True)
class Eraser:
    of_conversations: Callable[[Actor, QuerySet[Any]], None] | None = None
    # Only for what the agent's foreign keys do not take with them. It runs under the agent's lock, for each batch.
    of_agent: Callable[[Any], None] | None = None


erasers: list[Eraser] = []


def before_erasing_conversations(actor: Actor, conversations: QuerySet[Any]) -> None:
    for eraser in erasers:
        if eraser.of_conversations:
            eraser.of_conversations(actor, conversations)


def before_erasing_agent(agent: Any) -> None:
    for eraser in erasers:
        if eraser.of_agent:
            eraser.of_agent(agent)
