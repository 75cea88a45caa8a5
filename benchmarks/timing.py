"""What benchmarks.scale runs inside its scratch installation."""

import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

from benchmarks import filling
from evals.runs.engine.models import Run
from evals.runs.themes.operations import request_themes
from raiz.agents.models import Agent
from raiz.common.access import Actor
from raiz.jobs.supervisor import settle_collector
from raiz.workspaces.models import Workspace
from tests.conftest import run_queued_tasks
from tests.factories import make_evaluation, make_member, make_replay
from tests.routes.calls import Call, Real, calls_to
from tests.routes.finding import endpoints
from tests.routes.world import build_world
from tests.scripted_model import ScriptedModel
from tests.whatsapp.fake_graph import FakeGraph

REPEATS, SLOWEST = 5, 12
PAGE_BUDGET, DRAW_BUDGET = 300, 1000
AGENT = {"agentId": Real("agent_id", 0)}
SEARCHES = [filling.IN_ALL, filling.IN_SOME, filling.IN_ONE, filling.IN_OLD, "nadie", "de la", "maria cita", "0145500"]
VARIANTS = {
    "conversations:list": [
        *({"q": text} for text in SEARCHES),
        *({"tab": tab} for tab in ("waiting", "open", "closed")),
        *({"closeReason": "error"}, {"origin": "simulated"}, {"tab": "open", "q": filling.IN_OLD}),
    ],
    "conversations.list": [
        *({"q": filling.IN_ALL, "limit": 100}, {"q": filling.IN_ONE}, {"externalId": "wa-1500"}),
        *({"status": "open", "limit": 100}, {"needsTeam": True, "limit": 100}, {"closeReason": "error"}),
        *(AGENT | {"status": "open", "limit": 100}, AGENT | {"status": "closed"}),
    ],
    "evalCases.list": [{"status": "kept", "limit": 100}, AGENT | {"source": "correction"}],
    "imports.lines": [{"outcome": "bad"}],
    "evaluations:results": [{"criterion": "relevance"}],
    "evaluations.compare": [{"baselineId": Real("baseline_id", 0)}],
    "evalRuns.compare": [{"baselineId": Real("baseline_id", 1)}],
    "comparisons:show": [{"baselineId": Real("baseline_id", 0)}],
}
LIVE = {"origin": "live", "window": "all", "count": 1000}
DRAWS = {"evaluations.create": LIVE, "evaluations.estimate": LIVE, "evalCases.sample": {"count": 200}}


@dataclass(frozen=True)
class Timing:
    milliseconds: float
    cpu: float  # Of this process, so with SQLite's work and without PostgreSQL's.
    budget: int


def main(conversations: int, all: bool) -> None:
    call_command("migrate", verbosity=0)
    model, tenth = ScriptedModel(), conversations // 10
    settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY = model.url, "scripted"
    settings.RAIZ_MODEL, settings.RAIZ_JUDGE_MODEL, settings.RAIZ_CUSTOMER_MODEL = "agent", "judge", "customer"
    settings.RAIZ_WHATSAPP_GRAPH_URL, settings.RAIZ_WHATSAPP_PAUSE = FakeGraph().url, 0
    admin = make_member(Workspace.objects.create(name="Clínica"), "admin")
    world = build_world(admin, model, work, "clinica")
    filling.add_conversations(world, range(tenth))
    largest = add_largest_runs(admin, world)
    add_past_runs(largest, tenth // 100)
    small = time_everything(admin, world)
    filling.add_conversations(world, range(tenth, conversations))
    add_past_runs(largest, conversations // 100)
    report(small, time_everything(admin, world), all)


def work(run: Run) -> Run:
    run_queued_tasks()
    return type(run).objects.get(pk=run.id)


def add_largest_runs(admin: Actor, world: dict) -> tuple[Run, Run]:
    """Really run, and put first in the world, so that the pages of results show them."""
    agent = Agent.objects.get(pk=world["agent_id"][0])
    live, replay = work(make_evaluation(admin, agent, **LIVE)), work(make_replay(admin, agent))
    theme = work(request_themes(admin, live.id)).themes.first()
    world["baseline_id"] = [filling.copy_run(run, run.total) for run in (live, replay)]
    world["evaluation_id"], world["eval_run_id"], world["theme_id"] = [live.id], [replay.id], [theme.id]
    world["run_id"] = [live.id, replay.id, *world["judge_check_id"]]
    world["result_id"] = [run.results.first().id for run in (replay, live)]
    return live, replay


def add_past_runs(largest: tuple[Run, Run], total: int) -> None:
    for number in range(Run.objects.count(), total):
        filling.copy_run(largest[number % 2], results=min(100, largest[number % 2].total))


def requests(world: dict) -> Iterator[tuple[str, list[Call], int]]:
    for endpoint in endpoints():
        if endpoint.name in DRAWS:
            yield endpoint.name, [call.plus(DRAWS[endpoint.name]) for call in calls_to(endpoint, world)], DRAW_BUDGET
        elif endpoint.method == "GET":
            for variant in [{}, *VARIANTS.get(endpoint.name, [])]:
                shown = (name if isinstance(value, Real) else f"{name}={value}" for name, value in variant.items())
                calls = [call.plus(variant) for call in calls_to(endpoint, world)]
                yield " ".join([endpoint.name, *shown]), calls, PAGE_BUDGET


def time_everything(admin: Actor, world: dict) -> dict[str, Timing]:
    """For each request, the slowest of the ways to make it that succeed."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have, over the months.
    settle_collector()  # As `start` does.
    client, timings = Client(SERVER_NAME="localhost"), {}
    client.force_login(admin.user)

    def send(call: Call) -> tuple[bool, float, float]:
        with transaction.atomic():
            began, cpu = time.perf_counter(), time.process_time()
            headers = {"HX-Request": "true"} if call.endpoint.name == "panel:open" else {}
            response = call.send(client, lambda real: real.of(world), headers=headers)
            response.getvalue()
            spent = 1000 * (time.perf_counter() - began), 1000 * (time.process_time() - cpu)
            transaction.set_rollback(True)
        return response.status_code < 400, *spent

    for name, calls, budget in requests(world):
        found = []
        for call in calls:
            if send(call)[0]:  # Also compiles its templates.
                _, walls, cpus = zip(*(send(call) for _ in range(REPEATS)), strict=True)
                found.append(Timing(statistics.median(walls), statistics.median(cpus), budget))
        if found:
            timings[name] = max(found, key=lambda timing: timing.milliseconds)
        else:
            assert name not in DRAWS and "=" not in name, f"{name} was refused."
    return timings


def report(small: dict[str, Timing], full: dict[str, Timing], shows_all: bool) -> None:
    print(f"{'Milliseconds, the median of ' + str(REPEATS):66} a tenth    all  ratio    CPU")
    for rank, name in enumerate(sorted(full, key=lambda name: -full[name].milliseconds)):
        before, after = small[name].milliseconds, full[name]
        is_over = after.milliseconds > after.budget
        if shows_all or is_over or rank < SLOWEST or name in DRAWS or name.startswith("conversations:list q="):
            figures = f"{before:7.0f} {after.milliseconds:6.0f} {after.milliseconds / before:6.1f} {after.cpu:6.0f}"
            print(f"{name:66} {figures}{f'  over {after.budget}' * is_over}")
    median = statistics.median(timing.milliseconds for timing in full.values())
    within = sum(timing.milliseconds <= timing.budget for timing in full.values())
    print(f"{within} of {len(full)} requests are within their budget. The median one takes {median:.0f} ms.")
