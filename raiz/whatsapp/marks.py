"""What became of each message, from the states of its bubbles."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from raiz.whatsapp import codes
from raiz.whatsapp.models import PENDING, PROGRESS, STOPPED, Delivery

WORST_FIRST = (*STOPPED, *PENDING, *PROGRESS)


@dataclass(frozen=True)
class Mark:
    message_id: str
    status: str
    error_code: str | None
    parts: int
    parts_sent: int

    @property
    def error(self) -> str | None:
        return codes.explain(self.error_code) if self.error_code else None

    @property
    def is_stopped(self) -> bool:
        return self.status in STOPPED


def marks_of(deliveries: Iterable[Delivery]) -> list[Mark]:
    """A message has got as far as its worst bubble."""
    marks = []
    for message_id, group in groupby(deliveries, attrgetter("message_id")):
        parts = list(group)
        unsent = [part for part in parts if part.state not in PROGRESS]
        causes = [part for part in unsent if part.error_code != codes.EARLIER_PART]
        worst = min(causes or parts, key=lambda part: WORST_FIRST.index(part.state))
        marks.append(Mark(message_id, worst.state, worst.error_code or None, len(parts), len(parts) - len(unsent)))
    return marks
