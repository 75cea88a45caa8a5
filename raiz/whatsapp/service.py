"""A process of its own, outside the task queue, so that a contact never waits behind a run or an import.

The database is its only queue: whatever a dead process left there, the next one finds.
"""

import logging
import signal
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event

from django import db
from django.conf import settings

from raiz.conversations.operations.turns import longest_turn
from raiz.jobs.supervisor import Service, stop_with_parent
from raiz.whatsapp.inbound import dispatch, voice_notes
from raiz.whatsapp.models import Channel
from raiz.whatsapp.outbound import replies, sender

logger = logging.getLogger(__name__)

TICK = 0.25
REST = 1  # Seconds between looks while there is no channel, and after a fault.


class Lane:
    """One kind of work, on threads of its own, so that slow turns hold up neither arrivals nor sending."""

    def __init__(self, find: Callable[[], list[str]], work: Callable[[str], None], width: int) -> None:
        self.find, self.work, self.width = find, work, width
        self.pool = ThreadPoolExecutor(width)
        self.running: dict[str, Future[None]] = {}

    @property
    def is_busy(self) -> bool:
        return not all(job.done() for job in self.running.values())

    def fill(self, freed: Event) -> None:
        self.running = {key: job for key, job in self.running.items() if not job.done()}
        for key in self.find():
            if key not in self.running and len(self.running) < self.width:
                self.running[key] = self.pool.submit(_guarded, self.work, key)
                self.running[key].add_done_callback(lambda job: freed.set())


def lanes() -> list[Lane]:
    return [
        Lane(dispatch.channels_with_events, dispatch.take_in, 4),
        Lane(replies.threads_to_answer, replies.answer, 32),
        Lane(sender.threads_to_send, sender.send_next, 8),
        Lane(voice_notes.notes_to_transcribe, voice_notes.transcribe, 4),
    ]


def whatsapp() -> Service:
    return Service("WhatsApp channel", _serve, grace=longest_turn(settings.RAIZ_TURN_TIMEOUT))


def _serve() -> None:
    stop_signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda received, frame: stop_signals.append(received))
    stop_with_parent()
    all_lanes, freed = lanes(), Event()
    while not stop_signals:
        freed.clear()
        try:
            is_in_use = Channel.objects.exists()
            for lane in all_lanes if is_in_use else []:
                lane.fill(freed)
        except db.Error:
            logger.exception("The WhatsApp channel could not read the database, and will try again.")
            db.connections.close_all()
            is_in_use = False
        freed.wait(TICK if is_in_use else REST)
    _drain(all_lanes, freed)


def _drain(all_lanes: list[Lane], freed: Event) -> None:
    """Begin nothing new but sending, until the turns under way have ended and their replies have left."""
    sending = next(lane for lane in all_lanes if lane.work is sender.send_next)
    while True:
        freed.clear()
        was_busy = any(lane.is_busy for lane in all_lanes)
        with suppress(db.Error):  # What is queued then leaves after the restart.
            sending.fill(freed)
        if not (was_busy or sending.running):
            return
        freed.wait(TICK)


def _guarded(work: Callable[[str], None], key: str) -> None:
    try:
        work(key)
    except Exception:
        logger.exception("%s failed.", work.__name__)
        time.sleep(REST)
    finally:
        db.connections.close_all()
