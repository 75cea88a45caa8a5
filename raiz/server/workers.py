"""The django-q2 cluster, as a service of the supervisor."""

import logging
import multiprocessing
import os
import re
import signal
import sys
import threading
import uuid
from multiprocessing.connection import wait
from typing import Any

from django import db
from django_q.cluster import Sentinel
from django_q.signals import post_execute_in_worker, post_spawn, pre_execute

from raiz.jobs.supervisor import TICK, Service, stop_if_orphaned, stop_with_parent

logger = logging.getLogger(__name__)

RECYCLED = -2  # What django-q2 leaves in the timer of a worker that exits after its task.
FRAME = re.compile(r'^  File ".*", line \d+, in \S+$', re.MULTILINE)

stopping = threading.Event()  # Set in a busy worker that got SIGTERM. A long task should watch it, and return.


class Guard(Sentinel):  # type: ignore[misc]
    """Replaces a worker that finished or died at work. Any other may have died with the queue's lock: all restart."""

    def guard(self) -> None:
        """This process forks, so it starts no thread and opens no connection."""
        while not stop_if_orphaned():
            children = {child.sentinel: child for child in (*self.pool, self.monitor, self.pusher)}
            for ended in wait(children, TICK):
                self.reincarnate(children[ended])

    def reincarnate(self, process: Any) -> None:
        # The timer is read without its lock, which the dead worker may hold.
        timer = process.timer.get_obj().value if process in self.pool else 0
        process.join()
        if timer > 0:
            logger.warning("A worker died at work. Another takes its place.", extra={"code": process.exitcode})
        elif (timer, process.exitcode) != (RECYCLED, 0):
            os.killpg(0, signal.SIGTERM)
        self.pool.remove(process)
        self.spawn_worker()


def run_cluster() -> None:
    os.nice(5)  # Pages and contacts' replies get the processor first.
    # After each query, a run's database thread waits this long for its busy event loop, with SQLite's write lock held.
    sys.setswitchinterval(0.0005)
    post_spawn.connect(stop_with_parent)
    pre_execute.connect(_put_off_sigterm)
    post_execute_in_worker.connect(_after_task)
    context = multiprocessing.get_context("fork")
    Guard(context.Event(), context.Event(), uuid.uuid4())


def workers() -> Service:
    return Service("workers", run_cluster)


def _put_off_sigterm(**signal_arguments: object) -> None:
    """A reply gets a few seconds to finish, and a run to hand itself back."""
    signal.signal(signal.SIGTERM, lambda number, frame: stopping.set())


def _after_task(task: dict[str, Any], **signal_arguments: object) -> None:
    db.connections.close_all()  # An idle worker holds none.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if stopping.is_set():
        signal.raise_signal(signal.SIGTERM)
    if not task["success"]:  # django-q2 logs and stores the exception's text, which may quote a patient.
        task["result"] = "\n".join(FRAME.findall(task["result"]))
