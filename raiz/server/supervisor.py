"""Keeps the web server and the workers running, and leaves none of them behind."""

import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence

from django import db
from django.conf import settings
from django.urls import get_resolver
from django.utils.module_loading import import_string

from raiz.server import clusters

logger = logging.getLogger(__name__)

TICK = 0.25
GRACE = 5  # Seconds that a stopping service gets to hand its runs back.


class Service:
    """A child process that leads a process group, so that one signal reaches all that it started."""

    def __init__(self, name: str, main: Callable[[], object]) -> None:
        self.name, self._main = name, main

    def start(self) -> None:
        db.connections.close_all()  # A connection must not be shared across a fork.
        self.process = multiprocessing.get_context("fork").Process(target=self._run)
        self.process.start()

    def stop(self) -> None:
        self.signal(signal.SIGTERM)
        deadline = time.monotonic() + GRACE
        while (self.process.is_alive() or self.signal(0)) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.signal(signal.SIGKILL)
        self.process.kill()
        self.process.join()

    def signal(self, number: int) -> bool:
        """Return whether the group still has a process."""
        assert self.process.pid
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, number)
            return True
        return False

    def _run(self) -> None:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        self._main()


def stop_with_parent(**signal_arguments: object) -> None:
    """A SIGKILL gives the parent no chance to stop its children, so each one watches for it."""
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        while os.getppid() == parent.pid:
            time.sleep(TICK)
        os.killpg(0, signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def supervise(services: Sequence[Service]) -> None:
    stop_signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, frame: stop_signals.append(received))
    sweeps = [clusters.beat, *map(import_string, settings.RAIZ_SWEEPS)]
    # Everything is imported once, before forking, and the collector is kept off it: the children share that memory.
    get_resolver().check()
    gc.freeze()
    for service in services:
        service.start()
    try:
        swept_at = 0.0
        while not stop_signals:
            for service in services:
                if not service.process.is_alive():
                    logger.warning("The %s stopped unexpectedly. Starting again.", service.name)
                    service.stop()
                    service.start()
            if time.monotonic() - swept_at > min(2, settings.RAIZ_LEASE_SECONDS / 4):
                _sweep(sweeps)
                swept_at = time.monotonic()
            time.sleep(TICK)
    finally:
        for service in services:
            service.signal(signal.SIGTERM)
        for service in services:
            service.stop()
        _sweep([clusters.leave])


def _sweep(sweeps: Sequence[Callable[[], object]]) -> None:
    for sweep in sweeps:
        try:
            sweep()
        except (db.OperationalError, db.InterfaceError) as fault:
            logger.warning("The database cannot be used by %s.", sweep.__name__, extra={"code": type(fault).__name__})
            db.connections.close_all()
        except Exception:
            logger.exception("%s failed, and will be tried again.", sweep.__name__)
            db.connections.close_all()
