"""An agent's runs of several kinds, as one list."""

from collections import defaultdict
from typing import Any, NamedTuple, Unpack

from django.db.models import Count, QuerySet
from django.db.models.functions import Substr

from evals.runs.engine.kinds import Kind, kinds
from evals.runs.engine.models import Run
from evals.runs.engine.operations import runs_of
from raiz.common.access import Actor, Scope, needs
from raiz.web.paging import Page, Paging, paged


class PanelRow(NamedTuple):
    run: Run  # As its own kind's model.
    finished: int


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_rows(actor: Actor, agent_id: str, **paging: Unpack[Paging]) -> Page[PanelRow]:
    listed = [name for name, kind in kinds().items() if kind.panel_result]
    runs = Run.objects.filter(workspace=actor.workspace, agent_id=agent_id, kind__in=listed).only("kind")
    # Ids sort by time only after their prefix, and each kind has its own.
    page = paged(runs.annotate(serial=Substr("id", len(Run.prefix) + 2)), paging, ("-serial",))
    ids: dict[Kind, list[str]] = defaultdict(list)
    for run in page.rows:
        ids[run.of_kind].append(run.id)
    rows = {row.run.id: row for kind, own in ids.items() for row in _rows(actor, kind, own)}
    return Page([rows[run.id] for run in page.rows if run.id in rows], page.next_cursor)


def _rows(actor: Actor, kind: Kind, ids: list[str]) -> list[PanelRow]:
    """An active run's items are only counted, since scoring them would take much longer."""
    runs = list(runs_of(actor, kind.model).filter(pk__in=ids))
    items: QuerySet[Any] = kind.item._default_manager.all()  # Each kind declares `run`, pointing to its own table.
    items = items.filter(run__in=[run for run in runs if run.is_active])
    finished = dict(items.values_list("run").annotate(Count("finished_at")))
    return [PanelRow(run, finished.get(run.id, 0) if run.is_active else run.summary["done"]) for run in runs]
