"""Reading a content's standing, and replaying what it lacks."""

from functools import partial
from typing import Unpack

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from evals.gate.models import Proof
from evals.runs.costs.estimate import Estimate
from evals.runs.engine.cap import Cap, share_of
from evals.runs.replays.estimates import estimate_cases
from evals.runs.replays.models import AttemptRecord, Replay
from evals.runs.replays.operations import get_replay, no_kept_case, no_proposal, start_replay
from evals.runs.replays.serializers import MAX_CASES
from evals.runs.replays.standing import Coverage, Selection
from raiz.agents.models import Agent
from raiz.agents.operations.agents import agents_of, find_agent, get_version, lock_agent
from raiz.agents.operations.drafts import publish_draft
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidState, NotFound
from raiz.common.json import Json
from raiz.web.paging import Page
from raiz.workspaces.providers import agent_role, lineup_of


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_live_coverage(actor: Actor, agent_id: str) -> Coverage:
    """Where the live content stands on the cases that are kept now, on the model that answers now."""
    agent = find_agent(actor, agent_id)
    return Coverage(agent, agent.content)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_draft_coverage(actor: Actor, agent_id: str) -> Coverage:
    """Where exactly the draft's content stands on the cases that are kept now."""
    agent = find_agent(actor, agent_id)
    return Coverage(agent, agent.draft.content)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_run_coverage(actor: Actor, run_id: str) -> Coverage:
    """Where this run's content stands on the cases that are kept now, over all of its runs."""
    run = get_replay(actor, run_id)
    if run.stored is None:
        raise no_proposal()
    return Coverage(run.agent, run.stored.content)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_proof(actor: Actor, agent_id: str, version_id: str) -> Proof:
    """Where a version stood on each kept case as it went live."""
    if proof := Proof.objects.filter(version=get_version(actor, agent_id, version_id)).first():
        return proof
    raise NotFound(_("This version has no proof: it is the agent's first, or is older than the record of proofs."))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_model_changes(actor: Actor, agent_id: str | None = None) -> list[Coverage]:
    """The live contents that were proved on a model that no longer answers for them."""
    agents = agents_of(actor).filter(pk=agent_id) if agent_id else agents_of(actor)
    of_live = AttemptRecord.objects.filter(agent__in=agents, content_sha256=F("agent__live__stored__sha256"))
    tried = list(of_live.values_list("agent", "model", "trial_model", "origin").distinct())
    lineup = lineup_of(actor.workspace.id)
    if not (tried and lineup.is_configured):
        return []
    by_id = agents.in_bulk({one for one, *_rest in tried})
    now = {one: agent_role(lineup, agent.content).get("agent", "") for one, agent in by_id.items()}
    changed = sorted(
        {
            one
            for one, model, is_trial, origin in tried
            if (model, is_trial) != (now[one], lineup.is_trial) or origin not in ("", lineup.provider_for(model).origin)
        }
    )
    coverages = (Coverage(by_id[one], by_id[one].content) for one in changed)
    return [coverage for coverage in coverages if coverage.earlier_model]


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def replay_missing(
    actor: Actor,
    agent_id: str,
    *,
    candidate: Json | None = None,
    cases: Selection = Selection.UNPASSED,
    repeats: int = 1,
    **cap: Unpack[Cap],
) -> Page[Replay]:
    """Replay the kept cases that this candidate has not passed, or those that `cases` selects, 50 to a run."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        coverage = Coverage(agent, agent.content.replacing(candidate or {}))
        if not coverage.kept:
            raise no_kept_case()
        changes, case_ids = coverage.content.differences_from(agent.content), coverage.to_replay(cases)
        batches = [case_ids[start : start + MAX_CASES] for start in range(0, len(case_ids), MAX_CASES)]
        start = partial(start_replay, actor, agent.id, candidate=changes, repeats=repeats)
        return Page([start(case_ids=batch, **share_of(cap, len(batch) / len(case_ids))) for batch in batches])


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_missing(
    actor: Actor,
    /,
    agent_id: str,
    *,
    candidate: Json | None = None,
    cases: Selection = Selection.UNPASSED,
    repeats: int = 1,
    **cap: Unpack[Cap],
) -> Estimate:
    """The calls, tokens and money of replaying the kept cases that this candidate has not passed."""
    agent = find_agent(actor, agent_id)
    case_ids = Coverage(agent, agent.content.replacing(candidate or {})).to_replay(cases)
    measured = list(agent.cases.filter(pk__in=case_ids[:MAX_CASES]))
    return estimate_cases(agent, measured, candidate or {}, repeats, count=len(case_ids))


@needs(Scope.WRITE_AGENTS)
def publish_without_cases(
    actor: Actor, agent_id: str, *, expected_version: int | None = None, expected_draft_version: int | None = None
) -> Agent:
    """Override the gate with a fixed reason, but only while that reason is true."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        if Coverage(agent, agent.draft.content).kept:
            raise InvalidState(_("A case was kept in the meantime. Replay it before you publish."))
        return publish_draft(
            actor,
            agent_id,
            expected_version=expected_version,
            expected_draft_version=expected_draft_version,
            override_reason=_("There was no kept case to test it on."),
        )
