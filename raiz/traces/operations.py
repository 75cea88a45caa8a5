from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from raiz.agents.operations.agents import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.traces.intake import Intake
from raiz.traces.models import HARMLESS, Fate, Span, Tally
from raiz.traces.otlp import SentSpan

AT_ONCE = 600  # Spans in one transaction. Short ones let other writers in between.


@dataclass(frozen=True)
class TraceStatus:
    used: int
    waiting: int
    last_received_at: datetime | None
    unused: list[Tally]

    @property
    def lost(self) -> int:
        return sum(tally.count for tally in self.unused if tally.fate not in HARMLESS)


@needs(Scope.WRITE_CONVERSATIONS)
def receive_spans(actor: Actor, agent_id: str, spans: Sequence[SentSpan]) -> Counter[Fate]:
    """OTLP over HTTP, as protobuf or JSON, with or without gzip. GenAI spans become live conversations.

    Spans that could not be used are reported as a partial success. Sending a span again changes nothing.
    """
    agent, fates = find_agent(actor, agent_id), Counter[Fate]()
    for start in range(0, len(spans), AT_ONCE):
        intake = Intake(agent, spans[start : start + AT_ONCE])
        with transaction.atomic():
            fates.update(intake.store())
    return fates


@needs(Scope.READ_CONVERSATIONS)
def get_trace_status(actor: Actor, agent_id: str) -> TraceStatus:
    """How many of the agent's spans were used, how many wait for a span above them, and why others were left out."""
    agent = find_agent(actor, agent_id)
    tallies = list(Tally.objects.filter(agent=agent).order_by("-last_at"))
    unused = (tally for tally in tallies if tally.fate != Fate.USED)
    return TraceStatus(
        used=sum(tally.count for tally in tallies if tally.fate == Fate.USED),
        waiting=Span.objects.filter(stretch=None, agent=agent, step__isnull=False).count(),
        last_received_at=tallies[0].last_at if tallies else None,
        unused=sorted(unused, key=lambda tally: tally.fate in HARMLESS),
    )
