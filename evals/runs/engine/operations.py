"""What starting, cancelling, resuming and deleting mean for every kind of run."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.prompts import prompt_hashes, prompt_version
from evals.runs.engine.cap import set_terms
from evals.runs.engine.ending import end
from evals.runs.engine.models import CANCELLED, Item, Run, Status
from evals.runs.engine.queue import enqueue
from evals.runs.engine.serializers import ResumeInput
from raiz.agents.operations import lock_agent
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidState
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.web.serializers import validated
from raiz.workspaces.providers import configured_provider, provider_of


def start(actor: Actor, run: Run, items: Sequence[Item], fields: Json | None = None) -> None:
    """Save a new run with its items, and queue it, in the caller's transaction. `fields` may hold a cap."""
    run.workspace, run.created_by = actor.workspace, actor.user
    run.prompts = prompt_hashes(run.prompt_names)
    run.prompt_version, run.total = prompt_version(run.prompts), len(items)
    provider = provider_of(actor.workspace.id)
    run.trial_model = provider.is_trial
    set_terms(run, provider, fields or {})
    run.save(force_insert=(Run,))
    for position, item in enumerate(items):
        item.run_id, item.position = run.id, position
    type(items[0])._default_manager.bulk_create(items)
    enqueue(run.id)


def cancel(run: Run) -> None:
    """The worker loses its lease, and stops at its next tick."""
    if not end(Run.objects.filter(pk=run.id), Status.CANCELLED, CANCELLED):
        raise InvalidState(_("This has already ended, so there is nothing to cancel."))


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def resume_run(actor: Actor, run_id: str, data: object) -> None:
    """It keeps its content, its models and its cap, and takes the connection as that is now."""
    validated(ResumeInput, data)
    runs = actor.workspace.runs.all()
    with transaction.atomic():
        lock_agent(actor, found(runs, run_id).agent_id)  # Against a deletion, or a second click.
        run = found(runs, run_id)
        if not run.can_resume:
            raise InvalidState(_("Only a run that failed can be resumed."))
        configured_provider(run.workspace_id)
        run.status, run.error_code, run.error_detail, run.crashes = Status.QUEUED, None, "", 0
        run.completed_at = run.final_summary = None
        run.save()
        enqueue(run.id)


def lock_for_deletion(actor: Actor, runs: QuerySet[Any], run_id: str) -> Any:
    """Under the agent's lock, so that no publish can cite the run meanwhile."""
    agent = lock_agent(actor, found(runs, run_id).agent_id)
    run = found(runs, run_id)
    if run.is_active:
        raise InvalidState(_("This is still running. Cancel it, or wait for it to end."))
    if agent.versions.filter(eval_run_id=run.id).exists():
        raise InvalidState(_("A published version cites this run as its proof, so it must be kept."))
    return run
