"""Real `start` and `worker` processes, and the means to watch and kill them."""

import contextlib
import json
import os
import subprocess
import sys
import time

import psutil
from django.conf import settings
from django.db import connection

from raiz.server.models import Cluster

CONCURRENCY = 4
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


class Raiz:
    def __init__(self, folder, model, *words, **environment):
        self.log = folder / f"{time.monotonic_ns()}.log"
        environment = {
            "PATH": os.environ["PATH"],
            "DJANGO_SETTINGS_MODULE": "tests.faults.settings",
            "TEST_DATABASE": json.dumps(connection.settings_dict, default=str),
            "RAIZ_DATA_DIR": str(folder),
            "RAIZ_SECRET_KEY": settings.SECRET_KEY,
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_KEY": settings.OPENAI_API_KEY,
            "RAIZ_MODEL": "agent",
            "RAIZ_ALLOWED_TOOL_HOSTS": "127.0.0.1",
            "RAIZ_MAX_CONCURRENCY": CONCURRENCY,
            "RAIZ_LEASE_SECONDS": LEASE,
            "RAIZ_WORKERS": 4,
        } | environment
        with self.log.open("w") as log:
            self.main = psutil.Popen(
                [sys.executable, settings.ASSETS_DIR / "manage.py", *words],
                cwd=folder,
                env={name: str(value) for name, value in environment.items()},
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
        self._seen = {self.main}

    def wait_until_up(self):
        wait_for(lambda: self.main.poll() is not None or self.cluster().exists())
        assert self.main.poll() is None, self.log.read_text()
        return self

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
        self.main.wait()
