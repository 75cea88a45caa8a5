"""What an admin needs to see when runs seem stuck."""

from dataclasses import dataclass

from django.db import connection
from django.db.models import Count, Max, Sum
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_q.models import OrmQ
from django_stubs_ext import StrOrPromise

from evals.runs.engine.models import ACTIVE, Run
from evals.runs.engine.queue import held_runs
from raiz.common.access import Actor, Scope, needs
from raiz.common.json import Json
from raiz.jobs import clusters
from raiz.jobs.models import Cluster, ProviderFault
from raiz.jobs.provider_watch import KEPT_FOR, is_reply_waiting
from raiz.llm.errors import Failure, Passing
from raiz.workspaces.providers import explain, lineup_of

SHOWN = 20
CAUSES: dict[str, StrOrPromise] = {
    Passing.RATE_LIMITED: _("The provider asked for fewer calls."),
    Passing.SERVER_ERROR: _("The provider answered with a server error."),
    Passing.UNREACHABLE: _("The provider could not be reached, or dropped the connection."),
    Passing.UNREADABLE: _("What came back was not a model’s answer. Check the address, and any proxy."),
    Failure.MODEL_ERROR: _("The provider refused the request."),
    Failure.TIMEOUT: _("The model took too long to answer."),
}


@dataclass(frozen=True)
class ServerStatus:
    database: str
    clusters: list[tuple[Cluster, int]]  # Each with how many runs it holds.
    keys_differ: bool
    waiting_tasks: int
    runs: list[tuple[Run, bool]]  # The workspace's oldest active ones, each with whether a worker holds it.
    other_runs: int
    faults: list[Json]
    is_giving_way: bool

    @property
    def workers(self) -> int:
        return sum(cluster.workers for cluster, _runs in self.clusters if cluster.is_running)


@needs(Scope.ADMIN)
def get_status(actor: Actor) -> ServerStatus:
    lineup, active = lineup_of(actor.workspace.id), Run.objects.filter(status__in=ACTIVE)
    own = list(active.filter(workspace=actor.workspace).select_related("agent").order_by("created_at")[:SHOWN])
    held = set(held_runs().values_list("id", flat=True))
    loads = dict(held_runs().values_list("cluster").annotate(runs=Count("id")))
    recent = Cluster.objects.filter(seen_at__gt=timezone.now() - clusters.SHOWN_FOR).order_by("-started_at")
    return ServerStatus(
        database=connection.display_name,
        clusters=[(cluster, loads.get(cluster.name, 0)) for cluster in recent],
        keys_differ=clusters.keys_differ(),
        waiting_tasks=OrmQ.objects.count(),
        runs=[(run, run.id in held) for run in own],
        other_runs=active.count() - len(own),
        faults=_faults(lineup.account),
        is_giving_way=is_reply_waiting(lineup),
    )


def _faults(account: str) -> list[Json]:
    recent = ProviderFault.objects.filter(account=account, minute__gt=timezone.now() - KEPT_FOR)
    kinds = recent.values("model", "code").annotate(calls=Sum("count"), last_at=Max("minute"))
    return [
        {**kind, "cause": CAUSES.get(kind["code"]) or explain(kind["code"]), "is_retried": kind["code"] in [*Passing]}
        for kind in kinds.order_by("-last_at", "-calls")[:SHOWN]
    ]
