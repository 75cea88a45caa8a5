"""What listing, starting, cancelling, resuming and deleting mean for every kind of run."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.prompts import prompt_hashes, prompt_version
from evals.runs.engine.cap import Cap, set_terms
from evals.runs.engine.ending import end
from evals.runs.engine.kinds import kinds
from evals.runs.engine.models import ACTIVE, CANCELLED, Item, Run, RunStatus
from evals.runs.engine.queue import enqueue
from raiz.agents.models import Agent
from raiz.agents.operations.agents import lock_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.bulk import insert_many
from raiz.common.errors import InvalidState
from raiz.common.lookups import found
from raiz.conversations.models import Conversation
from raiz.web.paging import Page, filters, paged
from raiz.workspaces.models import Notification
from raiz.workspaces.providers import configured_lineup, lineup_of

Row = TypeVar("Row", bound=Run)
OFFERED_BASELINES = 50


def runs_of(actor: Actor, model: type[Row]) -> QuerySet[Row]:
    return QuerySet(model).filter(workspace=actor.workspace).select_related("stored").defer("stored__fields")


def start(actor: Actor, run: Run, items: Sequence[Item], cap: Cap | None = None) -> None:
    """Save a new run with its items, and queue it, in the caller's transaction."""
    run.workspace, run.created_by = actor.workspace, actor.user
    run.prompts = prompt_hashes([*run.prompt_names, *sorted({name for item in items for name in item.prompt_names})])
    run.prompt_version, run.total = prompt_version(run.prompts), len(items)
    lineup = lineup_of(actor.workspace.id)
    run.trial_model, run.model_origins = lineup.is_trial, lineup.origins(run.model_names)
    set_terms(run, lineup, cap or {})
    run.save(force_insert=(Run,))
    for position, item in enumerate(items):
        item.run_id, item.position = run.id, position
    insert_many(type(items[0]), items)
    enqueue(run.id)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_runs(actor: Actor, /, model: type[Run], **query: Any) -> Page[Run]:
    """`query` has the paging, and any columns to filter by."""
    return paged(runs_of(actor, model).filter(**filters(query)), query)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_run(actor: Actor, run_id: str) -> Run:
    """The run, as its own kind's model."""
    return found(runs_of(actor, found(runs_of(actor, Run), run_id).of_kind.model), run_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def cancel_run(actor: Actor, run_id: str) -> Run:
    """Stop making model calls. What had finished is kept."""
    if not end(Run.objects.filter(pk=get_run(actor, run_id).id), RunStatus.CANCELLED, CANCELLED):
        raise InvalidState(_("This has already ended, so there is nothing to cancel."))
    return get_run(actor, run_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def resume_run(actor: Actor, run_id: str) -> Run:
    """Go on with a run that failed, once the cause is mended. Only what is left is paid for, within the same cap."""
    with transaction.atomic():
        run = _locked(actor, run_id)
        if not run.can_resume:
            raise InvalidState(_("Only a run that failed can be resumed."))
        if run.model_names:
            configured_lineup(run.workspace_id)
        run.status, run.error_code, run.error_detail, run.crashes = RunStatus.QUEUED, None, "", 0
        run.completed_at = run.final_summary = None
        run.save()
        enqueue(run.id)
    return get_run(actor, run_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def delete_run(actor: Actor, run_id: str) -> None:
    """Final. Its results go with it, and so do its simulated conversations, unless a case refers to them."""
    with transaction.atomic():
        run = _locked(actor, run_id)
        require_ended(run)
        if run.agent.versions.filter(eval_run_id=run.id).exists():
            raise InvalidState(_("A published version cites this run as its proof, so it must be kept."))
        _hold(run.agent.runs.all())  # One of them may be reading this one's results.
        Notification.objects.filter(facts__runId=run.id).delete()
        run.of_kind.delete(run)


def require_ended(run: Run) -> None:
    if run.is_active:
        raise InvalidState(_("This is still running. Cancel it, or wait for it to end."))


def possible_baselines(run: Run) -> list[Run]:
    others = type(run)._default_manager.filter(agent_id=run.agent_id).exclude(status__in=ACTIVE).exclude(pk=run.pk)
    return list(others.order_by("-id")[:OFFERED_BASELINES])


def erase_from_runs(actor: Actor, conversations: QuerySet[Conversation]) -> None:
    _hold(Run.objects.filter(agent__in=conversations.values("agent")))
    for kind in {kind.item: kind for kind in kinds().values()}.values():
        kind.erase(conversations)


def before_deleting_agent(agent: Agent) -> None:
    _hold(agent.runs.all())
    Notification.objects.filter(facts__agentId=agent.id).delete()


def _hold(runs: QuerySet[Run]) -> None:
    """Make the workers' next batches wait for this transaction. On PostgreSQL, an overlap would fail one of the two."""
    list(runs.filter(status__in=ACTIVE).select_for_update(no_key=True).order_by("id").values_list("id"))


def _locked(actor: Actor, run_id: str) -> Run:
    """Read under the agent's lock, so that no publish, deletion or second click comes between."""
    lock_agent(actor, get_run(actor, run_id).agent_id)
    return get_run(actor, run_id)
