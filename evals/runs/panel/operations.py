"""An agent's evaluations and replays, as one list."""

from django.db.models import Count
from django.db.models.functions import Substr

from evals.runs.engine.models import Run
from evals.runs.evaluations.models import EvaluationResult
from evals.runs.evaluations.operations import cancel_evaluation, delete_evaluation
from evals.runs.replays.models import ReplayResult
from evals.runs.replays.operations import cancel_replay, delete_replay
from raiz.common.access import Actor, Scope, needs
from raiz.common.lookups import found
from raiz.web.paging import Page, PageQuery, paged
from raiz.web.serializers import validated

LISTED_KINDS = ("simulated", "live", "replay")


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_runs(actor: Actor, agent_id: str, query: object) -> Page[Run]:
    runs = actor.workspace.runs.filter(agent_id=agent_id, kind__in=LISTED_KINDS).select_related("replay")
    # Ids sort by time only after their prefix, and each kind has its own.
    by_time = runs.annotate(serial=Substr("id", len(Run.prefix) + 2))
    return paged(by_time, validated(PageQuery, query), ("-serial",))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_run(actor: Actor, run_id: str) -> Run:
    return found(actor.workspace.runs.all(), run_id)


def cancel_run(actor: Actor, run_id: str) -> None:
    (cancel_replay if get_run(actor, run_id).kind == "replay" else cancel_evaluation)(actor, run_id)


def delete_run(actor: Actor, run_id: str) -> None:
    (delete_replay if get_run(actor, run_id).kind == "replay" else delete_evaluation)(actor, run_id)


def finished_counts(runs: list[Run]) -> dict[str, int]:
    """How far each active run has got, without scoring any of them."""
    active = [run.id for run in runs if run.is_active]
    counts: dict[str, int] = {}
    for results in (EvaluationResult.objects, ReplayResult.objects):
        counts.update(results.filter(run__in=active).values_list("run").annotate(Count("finished_at")))
    return counts
