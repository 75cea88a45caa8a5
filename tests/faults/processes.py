"""Real `start` and `worker` processes, and the means to watch and kill them."""

import contextlib
import json
import logging.config
import multiprocessing
import os
import sys
import time

import psutil
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import override_settings
from django.urls import get_resolver
from django_q.conf import Conf

from evals.runs.engine import session
from raiz.jobs import clusters
from raiz.jobs.models import Cluster

CONCURRENCY = WORKERS = 4
LEASE = 2


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def run_command(words, log, overrides):
    """In a fork of the test, which spares seconds of imports and brings its database and model along."""
    with log.open("w", buffering=1) as sys.stderr:
        sys.stdout = sys.stderr
        logging.config.dictConfig(settings.LOGGING)
        clusters._supervisor_pid, Conf.WORKERS, session.TICK = os.getpid(), WORKERS, 0.1
        usual = {"RAIZ_MAX_CONCURRENCY": CONCURRENCY, "RAIZ_LEASE_SECONDS": LEASE, "RAIZ_WORKERS": WORKERS}
        with override_settings(RAIZ_ALLOWED_TOOL_HOSTS=["127.0.0.1"], **usual | overrides):
            call_command(*words)


class Raiz:
    def __init__(self, folder, *words, **overrides):
        self.log = folder / f"{time.monotonic_ns()}.log"
        self.log.touch()
        get_resolver().check()
        connection.close()
        self._process = multiprocessing.get_context("fork").Process(
            target=run_command, args=(words, self.log, overrides)
        )
        self._process.start()
        self.main = psutil.Process(self._process.pid)
        self._seen = {self.main}

    def wait_until_up(self):
        wait_for(lambda: not self._process.is_alive() or self.cluster().exists())
        assert self._process.is_alive()

    def cluster(self):
        return Cluster.objects.filter(name__endswith=f":{self.main.pid}")

    def family(self):
        """All that it has started and that still runs, orphans included."""
        for process in list(self._seen):
            with contextlib.suppress(psutil.NoSuchProcess):
                self._seen.update(process.children(recursive=True))
        return [process for process in self._seen if is_running(process)]

    def pool(self):
        """The processes of django-q2: its workers, its monitor and its pusher."""
        return [process for service in self.main.children() for process in service.children()]

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines() if line.startswith("{")]

    def takings(self, run):
        """The pid of each worker that has taken the run."""
        took = (line for line in self.lines() if line["message"] == "A worker took the run.")
        return [line["pid"] for line in took if line["run"] == run.id]

    def worker_of(self, run):
        return psutil.Process(wait_for(lambda: self.takings(run))[-1])

    def kill(self):
        while family := self.family():
            for process in sorted(family, key=lambda process: process.pid):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.02)
        self._process.join()
