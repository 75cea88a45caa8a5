"""Keeps the web server, the workers and the other services running, and leaves none of them behind.

The supervisor forks, so it never starts a thread: on macOS, the child of a threaded process may abort.
"""

import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess

from django import db
from django.conf import settings
from django.urls import get_resolver
from django.utils.module_loading import import_string

from raiz.jobs.sweeps import Sweep, all_sweeps, run_sweeps

logger = logging.getLogger(__name__)

TICK = 0.25
GRACE = 5  # Enough for a worker to hand its run back.


class Service:
    """A child process that leads a process group, so that one signal reaches all that it started.

    It gets `grace` seconds to end after SIGTERM. It runs while `wanted()` is true, and starts afresh if that changes.
    """

    def __init__(
        self, name: str, main: Callable[[], object], grace: float = GRACE, wanted: Callable[[], object] = lambda: True
    ) -> None:
        self.name, self._main, self._grace, self._wanted = name, main, grace, wanted
        self._process: BaseProcess | None = None
        self._started_for: object = None
        self._kill_at: float | None = None

    def follow_wishes(self) -> None:
        if (wish := self._wanted()) != self._started_for:
            self.stop()
            self._started_for = wish
            if wish:
                self._start()

    def revive(self) -> None:
        if self._process and not self._process.is_alive():
            logger.warning("The %s stopped unexpectedly. Starting again.", self.name)
            self.stop()
            self._start()

    def ask_to_stop(self) -> float:
        """Returns when its grace ends."""
        if self._kill_at is None:
            self._kill_at = time.monotonic() + self._grace
            self._signal(signal.SIGTERM)
        return self._kill_at

    def stop(self) -> None:
        if process := self._process:
            kill_at = self.ask_to_stop()
            while (process.is_alive() or self._signal(0)) and time.monotonic() < kill_at:
                time.sleep(0.05)
            self._signal(signal.SIGKILL)
            process.kill()
            process.join()
        self._process = self._kill_at = None

    def _start(self) -> None:
        db.connections.close_all()  # A connection must not be shared across a fork.
        self._process = multiprocessing.get_context("fork").Process(target=self._run)
        self._process.start()

    def _signal(self, number: int) -> bool:
        """Return whether the group still has a process."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if self._process and self._process.pid:
                os.killpg(self._process.pid, number)
                return True
        return False

    def _run(self) -> None:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        self._main()


def stop_if_orphaned() -> bool:
    """A SIGKILL gives the parent no chance to stop its children, so each one looks out for it."""
    parent = multiprocessing.parent_process()
    assert parent
    if is_orphaned := os.getppid() != parent.pid:
        os.killpg(0, signal.SIGTERM)
    return is_orphaned


def stop_with_parent(**signal_arguments: object) -> None:
    """Looks out from a thread. A process that forks calls `stop_if_orphaned` in its own loop instead."""

    def watch() -> None:
        while not stop_if_orphaned():
            time.sleep(TICK)

    threading.Thread(target=watch, daemon=True).start()


def settle_collector() -> None:
    """What is loaded by now stays to the end, and looking at it would copy the pages that forks share."""
    gc.freeze()
    # A model call or a batch of spans makes thousands of short-lived objects, and Python's own 700 rescans them.
    gc.set_threshold(20_000)


def supervise(services: Sequence[Service], beat: Sweep, leave: Sweep) -> None:
    """Until SIGINT or SIGTERM. `beat` runs with the sweeps, and `leave` once every service has stopped."""
    stop_signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, frame: stop_signals.append(received))
    sweeps = [*(service.follow_wishes for service in services), beat, *all_sweeps()]
    # Everything is imported once, before forking, so that the children share that memory.
    get_resolver().check()
    import_string(settings.RAIZ_PRELOAD)()
    settle_collector()
    try:
        sweep_at = 0.0
        while not stop_signals:
            for service in services:
                service.revive()
            if time.monotonic() >= sweep_at:
                run_sweeps(sweeps)
                sweep_at = time.monotonic() + min(2, settings.RAIZ_LEASE_SECONDS / 4)
            time.sleep(TICK)
    finally:
        for service in services:
            service.ask_to_stop()
        for service in services:
            service.stop()
        run_sweeps([leave])
