"""What became of each message: the statuses that Meta reports on its bubbles, and the mark that the team sees."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from raiz.whatsapp import codes
from raiz.whatsapp.alerts import clear_problem, report_problem
from raiz.whatsapp.models import PENDING, PROGRESS, STOPPED, Delivery, Event, State
from raiz.whatsapp.outbound import outbox
from raiz.whatsapp.threads import lock_thread

REACHED = {"sent": State.SENT, "delivered": State.DELIVERED, "read": State.READ, "played": State.READ}
IN_DOUBT = (State.SENDING, State.UNCONFIRMED, State.SENT)
WORST_FIRST = (*STOPPED, *PENDING, *PROGRESS)


def take_status(event: Event) -> None:
    """A status of a message that Raíz did not send is ignored."""
    status, tracker, code = event.facts["status"], event.facts["tracker"], event.facts["code"]
    sent = Delivery.objects.filter(thread__channel=event.channel)
    named = sent.filter(pk=tracker.partition(".")[0]) if tracker else sent.filter(wamid=event.about).exclude(wamid="")
    thread = lock_thread(named.values_list("thread_id", flat=True).first())
    delivery = named.first()
    if thread is None or delivery is None:
        return
    is_in_doubt = tracker in ("", delivery.tracker) and delivery.state in IN_DOUBT
    if status == "failed" and is_in_doubt:
        if delivery.state == State.UNCONFIRMED:  # The team was told, and may have answered by now.
            outbox.give_up(thread, delivery, State.FAILED, code)
        else:
            outbox.refused(thread, delivery, code)
        if delivery.state == State.FAILED and code not in codes.ABOUT_ONE_MESSAGE:
            report_problem(event.channel, code)
    # `sent` also comes before a failure, so only delivery outweighs one.
    elif status in REACHED and (is_in_doubt or status != "sent"):
        outbox.advance(thread, delivery, REACHED[status], event.about)
        if status == "delivered" and event.channel.problem not in ("", codes.NOT_STORED):
            clear_problem(event.channel)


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
