"""Commands that talk to a running Raíz through its API. They need no database and no data folder."""

import os
import sys
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from raiz.common.json import Json
from raiz.remote import agent_file
from raiz.remote.client import CouldNotTell, Server
from raiz.remote.report import Report

POLL_EVERY = 1.0
READABLE = click.Path(exists=True, dir_okay=False, path_type=Path)
WRITABLE = click.Path(dir_okay=False, writable=True, path_type=Path)

remote = click.Group()


def remote_command(command: Callable[..., None]) -> click.Command:
    @remote.command()
    @click.option("--url", required=True, envvar="RAIZ_URL", help="The server's address, or RAIZ_URL.")
    @click.option("--agent", required=True, metavar="ID")
    @wraps(command)
    def connected(url: str, agent: str, **options: Any) -> None:
        if not (key := os.environ.get("RAIZ_API_KEY")):
            raise CouldNotTell("Put an API key in RAIZ_API_KEY.")
        try:
            command(Server(url, key), quote(agent, safe=""), **options)
        except OSError as fault:
            raise CouldNotTell(str(fault)) from None

    return connected


@remote_command
@click.option("--candidate", type=READABLE, help="Content fields as JSON or YAML. Without it, the live agent.")
@click.option("--junit", type=WRITABLE, help="Write a JUnit XML report here.")
@click.option("--repeats", type=int, help="Replay each case this many times, up to 5.")
@click.option("--publish", is_flag=True, help="If every case stands as passed, publish through the gate.")
@click.option("--timeout", default=1800, show_default=True, help="Seconds to wait before cancelling the runs.")
def replay(
    server: Server,
    agent: str,
    candidate: Path | None,
    junit: Path | None,
    repeats: int | None,
    publish: bool,
    timeout: int,
) -> None:
    """Replay every kept case. Exits 0 if all stand as passed, 1 if one stands as failed, 2 if it could not tell."""
    content, rest = agent_file.read(candidate) if candidate else ({}, {})
    version, deadline = server.call("GET", f"/agents/{agent}")["version"], time.monotonic() + timeout
    body = {"agentId": agent, "confirmCost": True, "candidate": content}
    runs = _replay(server, body | {"cases": "all"} | ({"repeats": repeats} if repeats else {}), deadline)
    coverage = _coverage(server, runs[0], deadline)
    if publish and coverage["nextStep"] == "confirm":  # A version must cite a run that passed as a whole.
        runs += _replay(server, body, deadline)
        coverage = _coverage(server, runs[0], deadline)
    report = Report(coverage, runs)
    click.echo("\n".join([*report.lines(), *(f"{server.url}/runs/{run['id']}" for run in runs)]))
    if junit:
        report.write_junit(junit)
    if publish and report.exit_code == 0:
        _publish(server, agent, content | rest | {"evalRunId": coverage["passingRunId"], "expectedVersion": version})
    sys.exit(report.exit_code)


@remote_command
@click.argument("file", type=WRITABLE)
@click.option("--draft", is_flag=True, help="The draft, instead of what is live.")
def pull(server: Server, agent: str, file: Path, draft: bool) -> None:
    """Write the agent to a .json or .yaml file."""
    changes = server.call("GET", f"/agents/{agent}/draft")["candidate"] if draft else {}
    agent_file.write(file, server.call("GET", f"/agents/{agent}") | changes)
    click.echo(f"Wrote {file}.")


@remote_command
@click.argument("file", type=READABLE)
@click.option("--publish", is_flag=True, help="Publish through the gate, instead of saving to the draft.")
@click.option("--run", metavar="ID", help="The replay run that allows publishing.")
@click.option("--force", is_flag=True, help="Replace changes that are waiting in the draft.")
def push(server: Server, agent: str, file: Path, publish: bool, run: str | None, force: bool) -> None:
    """Save a file to the agent's draft, or publish it."""
    content, rest = agent_file.read(file)
    if publish:
        _publish(server, agent, content | rest | {"evalRunId": run})
        return
    draft = server.call("GET", f"/agents/{agent}/draft")
    if not force and (
        lost := [name for name, value in draft["candidate"].items() if content.get(name, value) != value]
    ):
        raise CouldNotTell(f"The draft has other changes to {', '.join(lost)}. Use pull --draft, or push --force.")
    saved = server.call("PATCH", f"/agents/{agent}/draft", content | {"expectedVersion": draft["version"]})
    server.call("PATCH", f"/agents/{agent}", rest)
    click.echo(f"The draft differs from live in: {', '.join(saved['candidate']) or 'nothing'}.")


def _replay(server: Server, body: Json, deadline: float) -> list[Json]:
    """Start as many runs as the cases take, and return them once they have ended."""
    started, ended = server.call("POST", "/eval-runs/missing", body)["data"], list[Json]()
    total = sum(run["total"] for run in started)
    with click.progressbar(length=total, label="Replaying", show_pos=True, file=sys.stderr) as bar:
        for path in (f"/eval-runs/{run['id']}" for run in started):
            while (run := server.call("GET", path))["status"] in ("queued", "running"):
                bar.update(sum(one["done"] for one in [*ended, run]) - bar.pos)
                if time.monotonic() < deadline:
                    time.sleep(POLL_EVERY)
                else:
                    server.call("POST", f"{path}/cancel")
            ended.append(run)
        bar.update(sum(run["done"] for run in ended) - bar.pos)
    return ended


def _coverage(server: Server, run: Json, deadline: float) -> Json:
    """Waits for anyone else's replay of the same content, which could still fail a case."""
    while True:
        coverage: Json = server.call("GET", f"/eval-runs/{run['id']}/coverage")
        if coverage["nextStep"] != "wait" or time.monotonic() >= deadline:
            return coverage
        time.sleep(POLL_EVERY)


def _publish(server: Server, agent: str, fields: Json) -> None:
    click.echo(f"Published. The agent is at version {server.call('PATCH', f'/agents/{agent}', fields)['version']}.")
