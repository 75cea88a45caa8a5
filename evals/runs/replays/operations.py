from collections.abc import Sequence
from typing import Unpack

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from pydantic.alias_generators import to_camel

from evals.cases.models import Case, CaseStatus
from evals.runs.costs.estimate import Estimate
from evals.runs.engine import operations as runs
from evals.runs.engine.cap import Cap
from evals.runs.replays.attempts import models_to_replay
from evals.runs.replays.estimates import estimate_cases
from evals.runs.replays.models import Replay, ReplayResult
from evals.runs.replays.serializers import MAX_CASES
from raiz.agents.content_input import ContentInput
from raiz.agents.models import Agent, Draft
from raiz.agents.operations.agents import find_agent, lock_agent
from raiz.agents.operations.drafts import write_draft
from raiz.agents.problems import require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidState
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.web.serializers import validated


class CasesUnavailable(DomainError):
    code = "EVAL_CASES_UNAVAILABLE"


def no_kept_case() -> CasesUnavailable:
    return CasesUnavailable(_("This agent has no kept case to replay. Write a case, or keep one first."))


def no_proposal() -> InvalidState:
    return InvalidState(_("This run has no proposal yet. Wait for it, or ask for one from a kept case."))


def replays_of(actor: Actor) -> QuerySet[Replay]:
    return runs.runs_of(actor, Replay)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def start_replay(
    actor: Actor,
    agent_id: str,
    *,
    name: str | None = None,
    candidate: Json | None = None,
    case_ids: Sequence[str] = (),
    feedback_case_id: str | None = None,
    repeats: int = 1,
    **cap: Unpack[Cap],
) -> Replay:
    """Try a candidate, or a proposal written from one case, on kept cases. No tool runs, and nothing is sent."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        # Locking the cases keeps their conversations from being erased while their text is copied.
        cases = chosen_cases(agent.cases.select_for_update(no_key=True), case_ids, feedback_case_id)
        return replay_cases(actor, agent, cases, candidate or {}, repeats, cap, name, feedback_case_id)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_replay(
    actor: Actor,
    agent_id: str,
    *,
    name: str | None = None,
    candidate: Json | None = None,
    case_ids: Sequence[str] = (),
    feedback_case_id: str | None = None,
    repeats: int = 1,
    **cap: Unpack[Cap],
) -> Estimate:
    """The calls, tokens and money that this replay or proposal would take."""
    agent = find_agent(actor, agent_id)
    cases = chosen_cases(agent.cases.all(), case_ids, feedback_case_id)
    return estimate_cases(agent, cases, candidate or {}, repeats, feedback_case_id=feedback_case_id)


def replay_cases(
    actor: Actor,
    agent: Agent,
    cases: Sequence[Case],
    candidate: Json,
    repeats: int,
    cap: Cap,
    name: str | None = None,
    feedback_case_id: str | None = None,
) -> Replay:
    """Start a run on these cases, stored or not. The caller holds the agent's lock."""
    content = agent.content.replacing(candidate)
    require_valid_flow(content)
    run = Replay(
        agent=agent,
        kind="replay",
        name=name,
        base=agent.live.stored,
        stored=None if feedback_case_id else agent.store(content),
        candidate={field: value for field, value in content.fields().items() if field in map(to_camel, candidate)},
        case_ids=[case.id for case in cases],
        feedback_case_id=feedback_case_id,
        repeats=repeats,
        model_names=models_to_replay(agent, content, cases, proposes=bool(feedback_case_id)),
    )
    runs.start(actor, run, [ReplayResult.of(case) for case in cases], cap)
    return run


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def replay_again(actor: Actor, run_id: str, *, repeats: int = 1, **cap: Unpack[Cap]) -> Replay:
    """Try a run's content again on those of its cases that are still kept, as they read now."""
    run = get_replay(actor, run_id)
    with transaction.atomic():
        agent = lock_agent(actor, run.agent_id)
        candidate, case_ids = _to_try_again(agent, run)
        again = start_replay(
            actor, agent.id, name=run.name, candidate=candidate, case_ids=case_ids, repeats=repeats, **cap
        )
        if run.proposal:
            again.proposal, again.feedback_case_id = run.proposal, run.feedback_case_id
            again.candidate, again.applied_over = again.candidate | run.candidate, run.applied_over
            again.save(update_fields=["proposal", "feedback_case_id", "candidate", "applied_over"])
    return again


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_replay_again(actor: Actor, run_id: str, *, repeats: int = 1) -> Estimate:
    run = get_replay(actor, run_id)
    candidate, case_ids = _to_try_again(run.agent, run)
    return estimate_replay(actor, run.agent_id, candidate=candidate, case_ids=case_ids, repeats=repeats)


def _to_try_again(agent: Agent, run: Replay) -> tuple[Json, list[str]]:
    """The run's content as a candidate, and the ids of its cases that are still kept."""
    if run.stored is None:
        raise no_proposal()
    kept = agent.cases.filter(status=CaseStatus.KEPT, pk__in=run.case_ids).order_by("-id")
    if not (case_ids := [case.id for case in kept]):
        raise CasesUnavailable(_("None of this run's cases is still kept."))
    return run.stored.content.differences_from(agent.content), case_ids


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_replay(actor: Actor, run_id: str) -> Replay:
    return found(replays_of(actor), run_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def apply_proposal(actor: Actor, run_id: str) -> Draft:
    """Add a run's proposed guidance to the draft's instructions, unless it is there already, as it was or edited."""
    with transaction.atomic():
        agent = lock_agent(actor, get_replay(actor, run_id).agent_id)
        run, draft = get_replay(actor, run_id), agent.draft
        if run.guidance is None:
            raise no_proposal()
        if not (run.is_applied_to(draft.content) or run.is_edited_in(draft.content)):
            with_its_reruns = Replay.objects.filter(agent=agent, stored=run.stored, proposal__isnull=False)
            with_its_reruns.update(applied_over=draft.content.instructions)
            changed = validated(ContentInput, {"instructions": run.applied_to(draft.content).instructions})
            write_draft(actor, agent, changed, settles_conflicts=False)  # Nobody has looked at a conflict here.
    return draft


def chosen_cases(among: QuerySet[Case], case_ids: Sequence[str], feedback_case_id: str | None = None) -> list[Case]:
    kept = among.filter(status=CaseStatus.KEPT).order_by("-id")
    named = case_ids or ([feedback_case_id] if feedback_case_id else [])
    by_id = kept.in_bulk(named)
    if missing := [case_id for case_id in named if case_id not in by_id]:
        raise CasesUnavailable(_("Some of these are not kept cases of this agent. Keep them first."), caseIds=missing)
    cases = [by_id[case_id] for case_id in dict.fromkeys(named)]
    if feedback_case_id and not cases[0].carries_feedback:
        raise CasesUnavailable(_("That case has no feedback to learn from. Write its expectation first."))
    if not case_ids:
        cases += kept.exclude(pk__in=named)[: MAX_CASES - len(cases)]
    if not cases:
        raise no_kept_case()
    return cases
