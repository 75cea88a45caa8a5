from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from pydantic.alias_generators import to_camel

from evals.cases.models import Case
from evals.cases.models import Status as CaseStatus
from evals.runs.engine import operations as runs
from evals.runs.engine.serializers import cap_body
from evals.runs.replays.attempts import models_for
from evals.runs.replays.models import Replay, ReplayResult
from evals.runs.replays.serializers import MAX_CASES, AgainInput, ReplayInput
from raiz.agents.content_input import ContentInput
from raiz.agents.drafts import write_draft
from raiz.agents.models import Agent, Draft
from raiz.agents.operations import lock_agent
from raiz.agents.problems import RunsElsewhere, require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidState
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.runtime.content import Content
from raiz.web.serializers import validated
from raiz.workspaces.providers import configured_provider, provider_of


class CasesUnavailable(DomainError):
    code = "EVAL_CASES_UNAVAILABLE"


def no_kept_case() -> CasesUnavailable:
    return CasesUnavailable(_("This agent has no kept case to replay. Mark a reply, and keep its case."))


def no_proposal() -> InvalidState:
    return InvalidState(_("This run has no proposal yet. Wait for it, or ask for one from a kept case."))


def replays_of(actor: Actor) -> QuerySet[Replay]:
    return runs.runs_of(actor, Replay)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def start_replay(actor: Actor, data: object) -> Replay:
    """Try a candidate, or a proposal written from one case, on kept cases. No tool runs, and nothing is sent."""
    fields = validated(ReplayInput, data)
    with transaction.atomic():
        agent = lock_agent(actor, fields["agent_id"])
        # Locking the cases keeps their conversations from being erased while their text is copied.
        cases = chosen_cases(agent.cases.select_for_update(no_key=True), fields)
        return replay_cases(actor, agent, cases, fields)


def models_to_replay(agent: Agent, content: Content, cases: Sequence[Case], fields: Json) -> dict[str, str]:
    """Refuses a run that cannot be had. An agent that runs elsewhere needs no model for code's checks alone."""
    if content.endpoint and "feedback_case_id" in fields:
        raise RunsElsewhere(_("This agent runs elsewhere, so new instructions here would not change its replies."))
    if names := models_for(provider_of(agent.workspace_id), content, cases):
        configured_provider(agent.workspace_id)
    return names


def replay_cases(actor: Actor, agent: Agent, cases: Sequence[Case], fields: Json) -> Replay:
    """Start a run on these cases, stored or not. The caller holds the agent's lock, and `fields` are validated."""
    changed = fields.get("candidate", {})
    content = agent.content.replacing(changed)
    require_valid_flow(content)
    run = Replay(
        agent=agent,
        kind="replay",
        name=fields.get("name"),
        base=agent.live.stored,
        stored=None if "feedback_case_id" in fields else agent.store(content),
        candidate={name: value for name, value in content.fields().items() if name in map(to_camel, changed)},
        case_ids=[case.id for case in cases],
        feedback_case_id=fields.get("feedback_case_id"),
        repeats=fields["repeats"],
        model_names=models_to_replay(agent, content, cases, fields),
    )
    runs.start(actor, run, [ReplayResult.of(case) for case in cases], fields)
    return run


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def replay_again(actor: Actor, run_id: str, data: object) -> Replay:
    """Try a run's content again on those of its cases that are still kept, as they read now."""
    fields = validated(AgainInput, data)
    run = found(replays_of(actor), run_id)
    with transaction.atomic():
        body = again_body(lock_agent(actor, run.agent_id), run)
        again = start_replay(actor, body | {"confirmCost": True, "repeats": fields["repeats"], **cap_body(fields)})
        if run.proposal:
            again.proposal, again.feedback_case_id = run.proposal, run.feedback_case_id
            again.candidate, again.applied_over = again.candidate | run.candidate, run.applied_over
            again.save(update_fields=["proposal", "feedback_case_id", "candidate", "applied_over"])
    return again


def again_body(agent: Agent, run: Replay) -> Json:
    if run.stored is None:
        raise no_proposal()
    kept = agent.cases.filter(status=CaseStatus.KEPT, pk__in=run.case_ids).order_by("-id")
    if not (case_ids := [case.id for case in kept]):
        raise CasesUnavailable(_("None of this run's cases is still kept."))
    candidate = run.stored.content.differences_from(agent.content)
    return {"agentId": agent.id, "name": run.name, "caseIds": case_ids, "candidate": candidate}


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


def chosen_cases(among: QuerySet[Case], fields: Json) -> list[Case]:
    kept = among.filter(status=CaseStatus.KEPT).order_by("-id")
    named = fields.get("case_ids") or ([fields["feedback_case_id"]] if "feedback_case_id" in fields else [])
    by_id = kept.in_bulk(named)
    if missing := [case_id for case_id in named if case_id not in by_id]:
        raise CasesUnavailable(_("Some of these are not kept cases of this agent. Keep them first."), caseIds=missing)
    cases = [by_id[case_id] for case_id in dict.fromkeys(named)]
    if "feedback_case_id" in fields and not cases[0].carries_feedback:
        raise CasesUnavailable(_("That case has no feedback to learn from. Write its expectation first."))
    if "case_ids" not in fields:
        cases += kept.exclude(pk__in=named)[: MAX_CASES - len(cases)]
    if not cases:
        raise no_kept_case()
    return cases
