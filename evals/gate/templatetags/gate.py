"""Lets the pages of agents and of runs show a standing, though their packages know nothing of the gate."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.urls import reverse

from evals.gate import operations
from evals.gate.models import Proof
from evals.runs.replays.models import Replay
from evals.runs.replays.standing import Coverage, Standing
from raiz.agents.models import Agent, AgentVersion
from raiz.common.access import Actor
from raiz.common.json import Json

register = template.Library()


@register.simple_tag
def model_changes(actor: Actor, agent: Agent | None = None) -> list[Coverage]:
    return operations.list_model_changes(actor, agent.id if agent else None)


@register.simple_tag
def coverage_of(actor: Actor, run: Replay) -> Coverage | None:
    return operations.get_run_coverage(actor, run.id) if run.stored_id and not run.is_active else None


@register.simple_tag
def proof_of(version: AgentVersion) -> Proof | None:
    return Proof.objects.filter(version=version).first()


@register.simple_tag
def doubtful_rows(coverage: Coverage, limit: int) -> list[Json]:
    """The cases that had a failure or an error. One that has simply not run needs no row."""
    doubtful = (case.as_json() for case in coverage.cases if case.failures or case.errors)
    return case_rows(coverage.agent, doubtful, limit)


@register.simple_tag
def case_rows(agent: Agent, tallies: Iterable[Any], limit: int | None = None) -> list[Json]:
    """Tallies or their JSON, worst first, each with its case and the address that says why, where those still exist."""
    rows = sorted((one if isinstance(one, dict) else one.as_json() for one in tallies), key=_badness)[:limit]
    cases = agent.cases.in_bulk([row["case_id"] for row in rows])
    runs = agent.runs.only("kind", "agent").in_bulk({row["run_id"] for row in rows} - {None})

    def why(row: Json) -> str | None:
        if run := runs.get(row["run_id"]):
            return f"{reverse(run.of_kind.page, args=[run.id])}#{row['result_id']}"
        return reverse("cases:show", args=[agent.id, row["case_id"]]) if row["case_id"] in cases else None

    return [row | {"case": cases.get(row["case_id"]), "url": why(row)} for row in rows]


def _badness(row: Json) -> tuple[int, int]:
    return list(Standing).index(row["standing"]), -row["passes_needed"]
