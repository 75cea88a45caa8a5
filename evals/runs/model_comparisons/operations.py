from collections.abc import Sequence
from functools import reduce
from statistics import fmean
from typing import NotRequired, TypedDict, Unpack

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.cases.models import Case, CaseStatus
from evals.runs.costs.estimate import SAMPLE, Estimate, newest
from evals.runs.engine import operations as runs
from evals.runs.engine.cap import Cap
from evals.runs.model_comparisons.models import Contender, ModelAttempt, ModelComparison
from evals.runs.replays.attempts import models_for
from evals.runs.replays.estimates import estimate_cases
from evals.runs.replays.operations import chosen_cases, no_kept_case
from raiz.agents.models import Agent, Draft
from raiz.agents.operations.agents import find_agent, lock_agent
from raiz.agents.operations.drafts import write_draft
from raiz.agents.problems import RunsElsewhere, require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput, InvalidState
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.conversations.models import ConversationStatus, Origin
from raiz.llm.calls import Usage
from raiz.llm.lineup import Lineup
from raiz.runtime.content import Content
from raiz.runtime.transcript import replies
from raiz.workspaces.providers import configured_lineup

MAX_MODELS, MAX_CASES = 5, 200


class ModelToTry(TypedDict):
    model: str
    reasoning_effort: NotRequired[str | None]


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def start_model_comparison(
    actor: Actor,
    *,
    agent_id: str,
    models: Sequence[ModelToTry],
    name: str | None = None,
    candidate: Json | None = None,
    case_ids: Sequence[str] = (),
    **cap: Unpack[Cap],
) -> ModelComparison:
    """Replay the kept cases on each model. No tool runs, and nothing is sent. The attempts count for the gate."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        # Locking the cases keeps their conversations from being erased while their text is copied.
        cases = _cases(agent.cases.select_for_update(no_key=True), case_ids)
        content, lineup = agent.content.replacing(candidate or {}), configured_lineup(agent.workspace_id)
        require_valid_flow(content)
        contents = _with_each_model(content, models, lineup)
        run = ModelComparison(
            agent=agent,
            kind="models",
            name=name,
            base=agent.live.stored,
            stored=agent.store(content),
            case_ids=[case.id for case in cases],
            replies_per_conversation=_replies_per_conversation(agent),
        )
        contenders = [
            Contender(
                run=run, number=number, stored=agent.store(one), model=one.model, reasoning_effort=one.reasoning_effort
            )
            for number, one in enumerate(contents)
        ]
        run.model_names = models_for(lineup, content, cases) | {
            one.role: lineup.resolve(one.model) for one in contenders
        }
        del run.model_names["agent"]
        # Case by case, so that every model meets the same load, and a stop leaves whole cases.
        runs.start(actor, run, [ModelAttempt.by(one, case) for case in cases for one in contenders], cap)
        Contender.objects.bulk_create(contenders)
    return run


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_model_comparison(
    actor: Actor,
    *,
    agent_id: str,
    models: Sequence[ModelToTry],
    name: str | None = None,
    candidate: Json | None = None,
    case_ids: Sequence[str] = (),
    **cap: Unpack[Cap],
) -> Estimate:
    """The calls, tokens and money that this comparison would take, the judge's included."""
    agent = find_agent(actor, agent_id)
    cases, content = _cases(agent.cases.all(), case_ids), agent.content.replacing(candidate or {})
    sample = cases[:: -(-len(cases) // SAMPLE)]
    each = [
        estimate_cases(agent, sample, one.differences_from(agent.content), repeats=1, count=len(cases))
        for one in _with_each_model(content, models, configured_lineup(agent.workspace_id))
    ]
    return reduce(_both, each)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_model_comparison(actor: Actor, run_id: str) -> ModelComparison:
    return found(runs.runs_of(actor, ModelComparison), run_id)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def apply_model(actor: Actor, run_id: str, *, number: int | None = None) -> Draft:
    """Put one of the models, with its effort, in the draft. With no `number`, it is the recommended one."""
    with transaction.atomic():
        run = get_model_comparison(actor, run_id)
        agent = lock_agent(actor, run.agent_id)
        if number is not None and not 0 <= number < len(run.rows):
            raise InvalidInput.of("number", _("This comparison has no model with that number."))
        chosen = run.recommended if number is None else run.rows[number]
        if chosen is None:
            raise InvalidState(_("This comparison recommends no model. Say which one you choose."))
        # An alias that has come to mean another model would put an untested one in the draft.
        lineup = configured_lineup(agent.workspace_id)
        model = next((one for one in (chosen.model, chosen.resolved) if lineup.resolve(one) == chosen.resolved), None)
        if model is None:
            raise InvalidState(_("The connections changed after this comparison. Compare the models again."))
        write_draft(actor, agent, {"model": model, "reasoningEffort": chosen.reasoning_effort})
    return agent.draft


def _cases(among: QuerySet[Case], case_ids: Sequence[str]) -> list[Case]:
    if case_ids:
        return chosen_cases(among, case_ids)
    if not (cases := list(among.filter(status=CaseStatus.KEPT).order_by("-id")[:MAX_CASES])):
        raise no_kept_case()
    return cases


def _with_each_model(content: Content, models: Sequence[ModelToTry], lineup: Lineup) -> list[Content]:
    if content.endpoint:
        raise RunsElsewhere(_("This agent runs elsewhere, so Raíz cannot change its model."))
    contents: dict[tuple[str, str | None], Content] = {}
    for one in models:
        resolved, effort = lineup.resolve(one["model"]), one.get("reasoning_effort")
        if not lineup.provider_for(resolved).is_configured:
            message = _("%(model)s names a connection that this workspace does not have.")
            raise InvalidInput.of("models", message % {"model": one["model"]})
        if (resolved, effort) in contents:
            message = _("Two of these are %(model)s with the same effort. Change one of them.")
            raise InvalidInput.of("models", message % {"model": resolved})
        contents[resolved, effort] = content.replacing({"model": one["model"], "reasoningEffort": effort})
    return list(contents.values())


def _replies_per_conversation(agent: Agent) -> float | None:
    real = newest(agent.conversations.filter(origin=Origin.LIVE, status=ConversationStatus.CLOSED, has_reply=True))
    return round(fmean(len(replies(transcript)) for transcript in real), 1) if real else None


def _both(one: Estimate, other: Estimate) -> Estimate:
    usage = {
        model: one.usage_by_model.get(model, Usage()) + other.usage_by_model.get(model, Usage())
        for model in one.usage_by_model | other.usage_by_model
    }
    return Estimate(one.items + other.items, one.basis, usage, one.prices | other.prices)
