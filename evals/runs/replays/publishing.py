"""The operations between a change and the gate: a proposal into the draft, what is covered, and running the rest."""

from django.db import transaction

from evals.runs.engine.serializers import cap_body
from evals.runs.replays.coverage import Coverage
from evals.runs.replays.models import Replay
from evals.runs.replays.operations import get_replay, no_kept_case, no_proposal, start_replay
from evals.runs.replays.serializers import MAX_CASES, MissingInput
from raiz.agents.operations import find_agent, lock_agent
from raiz.common.access import Actor, Scope, needs
from raiz.web.paging import Page
from raiz.web.serializers import validated


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_draft_coverage(actor: Actor, agent_id: str) -> Coverage:
    """What the runs of exactly the draft's content say about the cases that are kept now."""
    agent = find_agent(actor, agent_id)
    return Coverage(agent, agent.draft.content)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_run_coverage(actor: Actor, run_id: str) -> Coverage:
    """What all the runs of this run's content say about the cases that are kept now."""
    run = get_replay(actor, run_id)
    if run.stored is None:
        raise no_proposal()
    return Coverage(run.agent, run.stored.content)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def replay_missing(actor: Actor, data: object) -> Page[Replay]:
    """Replay every kept case that this candidate has not passed and is not running, in as many runs as that takes."""
    fields = validated(MissingInput, data)
    with transaction.atomic():
        agent = lock_agent(actor, fields["agent_id"])
        coverage = Coverage(agent, agent.content.replacing(fields.get("candidate", {})))
        if not coverage.kept:
            raise no_kept_case()
        candidate, case_ids = coverage.content.differences_from(agent.content), coverage.case_ids_to_run
        body = {"agentId": agent.id, "confirmCost": True, "candidate": candidate, "repeats": fields["repeats"]}
        batches = [case_ids[start : start + MAX_CASES] for start in range(0, len(case_ids), MAX_CASES)]
        shares = [{"caseIds": batch, **cap_body(fields, len(batch) / len(case_ids))} for batch in batches]
        return Page([start_replay(actor, body | share) for share in shares])
