"""Raíz as `start` runs it."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import httpx2
import psutil

from benchmarks.scratch import MANAGE, scratch

IN_FLIGHT = 64
SIGN_IN = """
from django.test import Client
from raiz.workspaces.models import Membership, User, Workspace
user, client = User.objects.create(email="editor@example.com", name="Editor"), Client()
Membership.objects.create(workspace=Workspace.objects.get(), user=user, role="editor")
client.force_login(user)
print(client.session.session_key)
"""


@dataclass
class Product:
    api: httpx2.Client
    browser: httpx2.Client
    process: psutil.Process
    model_url: str = ""

    def post(self, path: str, **body: object) -> dict:
        return self.api.post(path, json=body).raise_for_status().json()

    def get(self, path: str) -> dict:
        return self.api.get(path).raise_for_status().json()

    def completed(self, path: str, every: float) -> dict:
        while (run := self.get(path))["status"] in ("queued", "running"):
            time.sleep(every)
        assert run["status"] == "completed", run
        return run

    def model_calls(self) -> dict:
        return httpx2.get(f"{self.model_url}/calls", trust_env=False).json()

    def megabytes(self) -> float:
        """PSS of all its processes, which counts a shared page once. Where there is none, USS."""
        total = 0
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.Error):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
        return total / 2**20

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:4]) for process in [self.process, *self.process.children(recursive=True)])


@contextmanager
def running_product() -> Iterator[Product]:
    """Connected to the scripted model."""
    with scratch() as place, _child(place, sys.executable, "-m", "benchmarks.model") as model:
        model_url = model.stdout.readline().strip()
        place["env"] |= {
            "OPENAI_BASE_URL": f"{model_url}/v1",
            "OPENAI_API_KEY": "scripted",
            "RAIZ_MODEL_ALIASES": "arbolito/balanced=agent,arbolito/top=candidate",
            "RAIZ_MODEL": "agent",
            "RAIZ_JUDGE_MODEL": "judge",
            "RAIZ_CUSTOMER_MODEL": "customer",
            "RAIZ_MAX_CONCURRENCY": str(IN_FLIGHT),
        }
        with launched(place) as product:
            product.model_url = model_url
            yield product


@contextmanager
def launched(place: dict) -> Iterator[Product]:
    def last_line(*arguments: str) -> str:
        return subprocess.check_output([*MANAGE, *arguments], text=True, **place).split()[-1]

    key, session = last_line("apikey", "--workspace", "Clínica"), last_line("shell", "-v0", "-c", SIGN_IN)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    client, url = partial(httpx2.Client, timeout=60, trust_env=False), f"http://127.0.0.1:{port}"
    with (
        _child(place, *MANAGE, "start", "--port", str(port)) as server,
        client(base_url=url, cookies={"sessionid": session}) as browser,
        client(base_url=f"{url}/v1/raiz", headers={"Authorization": f"Bearer {key}"}) as api,
    ):
        while not _is_up(browser):
            assert server.poll() is None, "Raíz did not start."
            time.sleep(0.2)
        yield Product(api, browser, psutil.Process(server.pid))


@contextmanager
def _child(place: dict, *command: str) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **place) as process:
        try:
            yield process
        finally:
            process.terminate()


def _is_up(browser: httpx2.Client) -> bool:
    try:
        return browser.get("/healthz").is_success
    except httpx2.TransportError:
        return False
