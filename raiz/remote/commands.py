"""Commands that talk to a running Raíz through its API. They need no database and no data folder."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from raiz.common.json import Json
from raiz.remote import agent_files
from raiz.remote.agent_files import AgentFiles
from raiz.remote.client import ApiError, CouldNotTell, Refused, Server
from raiz.remote.parsing import BadFile
from raiz.remote.report import CiReport, safe

POLL_EVERY = 1.0
READABLE = click.Path(exists=True, path_type=Path)

remote = click.Group()


def remote_command(command: Callable[..., None]) -> click.Command:
    @remote.command()
    @click.option("--url", required=True, envvar="RAIZ_URL", help="The server's address, or RAIZ_URL.")
    @click.option("--agent", required=True, envvar="RAIZ_AGENT", metavar="ID", help="The agent's id, or RAIZ_AGENT.")
    @wraps(command)
    def connected(url: str, agent: str, **options: Any) -> None:
        if not (key := os.environ.get("RAIZ_API_KEY")):
            raise CouldNotTell("Put an API key in RAIZ_API_KEY.")
        try:
            command(Server(url, key), quote(agent, safe=""), **options)
        except (OSError, BadFile) as fault:
            raise CouldNotTell(safe(str(fault))) from None

    return connected


@remote_command
@click.option("--candidate", type=READABLE, help="An agent's folder, or its file. Without it, the live agent.")
@click.option("--tag", "tags", multiple=True, help="Replay only the cases with this tag. It can be repeated.")
@click.option("--junit", type=click.Path(dir_okay=False, writable=True, path_type=Path), help="Write JUnit XML here.")
@click.option("--repeats", type=int, help="Replay each case this many times, up to 5.")
@click.option("--publish", is_flag=True, help="If every case stands as passed, publish through the gate.")
@click.option("--timeout", default=1800, show_default=True, help="Seconds to wait before cancelling the runs.")
def replay(
    server: Server,
    agent: str,
    candidate: Path | None,
    tags: tuple[str, ...],
    junit: Path | None,
    repeats: int | None,
    publish: bool,
    timeout: int,
) -> None:
    """Replay every kept case, and a folder's tests.

    Exits 0 if all stand as passed, 1 if one stands as failed, and 2 if it could not tell.
    """
    if junit:
        junit.unlink(missing_ok=True)  # If this stops early, an older report must not speak for it.
    if publish and tags:
        raise CouldNotTell("Publishing takes every kept case. Leave out --tag, or --publish.")
    version, deadline = server.call("GET", f"/agents/{agent}")["version"], time.monotonic() + timeout
    files = _read(server, agent, candidate) if candidate else AgentFiles(Path(), {})
    suite = {"candidate": files.content, "tests": files.tests or [], "tags": tags}
    with _blaming(files):
        if publish and (unpushed := server.call("POST", f"/agents/{agent}/suite/coverage", suite)["unpushedKeys"]):
            raise Refused(f"The gate counts only stored cases. Push these tests first: {', '.join(unpushed)}.")
        body = suite | {"confirmCost": True} | ({"repeats": repeats} if repeats else {})
        runs = _replay(server, f"/agents/{agent}/suite/replay", body, deadline)
    coverage = _coverage(server, suite, runs[0], deadline)
    if publish and coverage["nextStep"] == "confirm":  # A version must cite a run that passed as a whole.
        body = {"agentId": agent, "confirmCost": True, "candidate": files.content}
        runs += _replay(server, "/eval-runs/missing", body, deadline)
        coverage = _coverage(server, suite, runs[0], deadline)
    report = CiReport(coverage, runs)
    click.echo("\n".join([*report.lines(), *(f"{server.url}/runs/{run['id']}" for run in runs)]))
    if junit:
        report.write_junit(junit)
    if publish and report.exit_code == 0:
        proof = {"evalRunId": coverage["passingRunId"], "expectedVersion": version}
        with _blaming(files):
            _say_published(server.call("PATCH", f"/agents/{agent}", files.content | files.looks | proof))
    sys.exit(report.exit_code)


@remote_command
@click.argument("path", type=click.Path(writable=True))
@click.option("--draft", is_flag=True, help="The draft, instead of what is live.")
def pull(server: Server, agent: str, path: str, draft: bool) -> None:
    """Write the agent and its written cases to a folder, or the agent alone to a .json or .yaml file."""
    target, fields = Path(path), server.call("GET", f"/agents/{agent}")
    fields |= server.call("GET", f"/agents/{agent}/draft")["candidate"] if draft else {}
    if target.is_file() or (target.suffix and not target.is_dir() and not path.endswith("/")):
        agent_files.write_file(target, fields)
        click.echo(f"Wrote {target}.")
        return
    # A case from a reply holds a patient's words, so it is never even asked for.
    cases = server.every(f"/eval-cases?agentId={agent}&source=written")[::-1]
    unpushed = agent_files.write_folder(target, fields, cases, server.schema)
    click.echo(f"Wrote {target}. Written cases and scenarios: {len(cases)}.")
    if unpushed:
        click.echo(safe(f"NOTE The server lacks these tests, which stay in the folder: {', '.join(unpushed)}."))


@remote_command
@click.argument("path", type=READABLE)
@click.option("--prune", is_flag=True, help="Also delete the written cases that the folder lacks.")
@click.option("--publish", is_flag=True, help="Publish through the gate, instead of saving to the draft.")
@click.option("--run", metavar="ID", help="The replay run that allows publishing.")
@click.option("--force", is_flag=True, help="Replace changes that are waiting in the draft.")
def push(server: Server, agent: str, path: Path, prune: bool, publish: bool, run: str | None, force: bool) -> None:
    """Save a folder or a file to the agent's draft, or publish it. A folder's tests become kept cases."""
    files = _read(server, agent, path)
    if prune and files.tests is None:
        raise CouldNotTell(f"{path} has no tests/ folder, so --prune would delete every written case.")
    body = {"candidate": files.content, **files.looks, "prune": prune, "force": force, "publish": publish}
    body |= {"evalRunId": run} | ({} if files.tests is None else {"tests": files.tests})
    with _blaming(files):
        pushed = server.call("POST", f"/agents/{agent}/push", body)
    for change in ("added", "updated", "removed"):
        if pushed[change]:
            click.echo(safe(f"Tests {change}: {', '.join(pushed[change])}."))
    for place, warning in pushed["warnings"].items():
        click.echo(safe(f"NOTE {files.place_of(place)}: {warning}"))
    if publish:
        _say_published(pushed)
    else:
        click.echo(f"The draft differs from live in: {', '.join(pushed['draftFields']) or 'nothing'}.")


def _read(server: Server, agent: str, path: Path) -> AgentFiles:
    if not path.is_dir():
        return agent_files.read(path, server.schema)
    live = server.call("GET", f"/agents/{agent}")
    files = agent_files.read(path, server.schema, live)
    files.keep_spacing_of(live | server.call("GET", f"/agents/{agent}/draft")["candidate"], live)
    return files


@contextmanager
def _blaming(files: AgentFiles) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        raise (files.fields and files.blame(error.code, error.details)) or error from None


def _replay(server: Server, route: str, body: Json, deadline: float) -> list[Json]:
    """Start as many runs as the cases take, and return them once they have ended."""
    started, ended = server.call("POST", route, body)["data"], list[Json]()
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


def _coverage(server: Server, suite: Json, run: Json, deadline: float) -> Json:
    """Waits for anyone else's replay of the same content, which could still fail a case."""
    while True:
        coverage: Json = server.call("POST", f"/agents/{run['agentId']}/suite/coverage", suite, only_reads=True)
        if coverage["contentSha256"] != run["contentSha256"]:
            raise CouldNotTell(
                "Someone published the agent during the replay, which changed the candidate. Run it again."
            )
        if coverage["nextStep"] != "wait" or time.monotonic() >= deadline:
            return coverage
        time.sleep(POLL_EVERY)


def _say_published(agent: Json) -> None:
    click.echo(f"Published. The agent is at version {agent['version']}.")
