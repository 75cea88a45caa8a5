"""Starting and repeating an evaluation, and what each would cost."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import count
from typing import Unpack

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic.alias_generators import to_camel

from evals.runs.costs.estimate import Estimate
from evals.runs.engine import operations as runs
from evals.runs.engine.cap import Cap
from evals.runs.evaluations import live, simulated
from evals.runs.evaluations.config_input import EvaluationConfig
from evals.runs.evaluations.estimates import estimate_live, estimate_simulated
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.operations.results import get_evaluation
from raiz.agents.models import Agent
from raiz.agents.operations.agents import find_agent, lock_agent
from raiz.agents.problems import require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidInput, InvalidState
from raiz.common.json import Json
from raiz.conversations.models import Origin
from raiz.workspaces.providers import agent_role, configured_lineup


class NoConversations(DomainError):
    code = "NO_CONVERSATIONS"


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def start_evaluation(
    actor: Actor,
    agent_id: str,
    *,
    name: str,
    candidate: Json | None = None,
    max_cost_usd: float | None = None,
    max_tokens: int | None = None,
    **config: Unpack[EvaluationConfig],
) -> Evaluation:
    """Score simulated customers against the draft or a candidate, or a random sample of real conversations."""
    cap = Cap(max_cost_usd=max_cost_usd, max_tokens=max_tokens)
    with transaction.atomic():
        evaluation = new_evaluation(lock_agent(actor, agent_id), name, _as_stored(config), candidate)
        runs.start(actor, evaluation, _pending_results(evaluation), cap)
    return evaluation


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_evaluation(
    actor: Actor,
    agent_id: str,
    *,
    name: str | None = None,
    candidate: Json | None = None,
    max_cost_usd: float | None = None,
    max_tokens: int | None = None,
    **config: Unpack[EvaluationConfig],
) -> Estimate:
    """The calls, tokens and money that this evaluation would take."""
    agent = find_agent(actor, agent_id)
    if config["origin"] == Origin.SIMULATED:
        return estimate_simulated(agent, _as_stored(config), candidate)
    return estimate_live(agent, _as_stored(config))


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def repeat_evaluation(
    actor: Actor, evaluation_id: str, *, name: str | None = None, candidate: Json | None = None, **cap: Unpack[Cap]
) -> Evaluation:
    """Run a simulated evaluation again, on the draft or a candidate, with the same customers and worlds.

    It keeps the original's cap, unless the request gives another, or null for none.
    """
    with transaction.atomic():
        agent = lock_agent(actor, get_evaluation(actor, evaluation_id).agent_id)
        original = _repeatable(actor, evaluation_id)
        runs.require_ended(original)
        repeat = new_evaluation(agent, name or free_name(agent, original.name or ""), original.config, candidate)
        repeat.repeat_of, repeat.clock = original, original.clock
        tests = original.results.order_by("position").values("personality", "scenario")
        original_cap = Cap(max_cost_usd=original.max_cost_usd, max_tokens=original.max_tokens)
        runs.start(actor, repeat, [EvaluationResult(**test) for test in tests], original_cap | cap)
    return repeat


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def estimate_repeat(actor: Actor, evaluation_id: str) -> Estimate:
    original = _repeatable(actor, evaluation_id)
    return estimate_simulated(original.agent, original.config, writes_scenarios=False)


def is_name_taken(agent: Agent, name: str) -> bool:
    return Evaluation.objects.filter(agent=agent, folded_name=_folded(name)).exists()


def free_name(agent: Agent, name: str) -> str:
    """For a copy: "Sin cupo" and "Sin cupo (2)" both give "Sin cupo (3)" when they are taken."""
    stem = re.sub(r" \(\d+\)$", "", name)[:190]
    taken = set(Evaluation.objects.filter(agent=agent).values_list("folded_name", flat=True))
    return next(copy for number in count(2) if _folded(copy := f"{stem} ({number})") not in taken)


def new_evaluation(agent: Agent, name: str, config: Json, candidate: Json | None = None) -> Evaluation:
    """Not yet saved. The agent is locked, which is what keeps the name unique."""
    if is_name_taken(agent, name):
        raise InvalidInput.of("name", _("This agent already has an evaluation with that name. Choose another."))
    is_simulated = config["origin"] == Origin.SIMULATED
    content = simulated.simulated_content(agent, candidate) if is_simulated else agent.content
    require_valid_flow(content)
    lineup = configured_lineup(agent.workspace_id)
    actors = {**agent_role(lineup, content), "customer": lineup.customer} if is_simulated else {}
    return Evaluation(
        agent=agent,
        kind=config["origin"],
        name=name,
        folded_name=_folded(name),
        config=config,
        candidate=None if candidate is None else content.differences_from(agent.content),
        stored=agent.store(content),
        model_names=actors | {"judge": lineup.judge},
    )


def _repeatable(actor: Actor, evaluation_id: str) -> Evaluation:
    original = get_evaluation(actor, evaluation_id)
    if original.kind != Origin.SIMULATED:
        raise InvalidState(_("Real conversations cannot be had again with the draft. Repeat a simulated evaluation."))
    return original


def _as_stored(config: Mapping[str, object]) -> Json:
    return {to_camel(name): config[name] for name in EvaluationConfig.__annotations__ if name in config}


def _pending_results(evaluation: Evaluation) -> list[EvaluationResult]:
    config = evaluation.config
    if evaluation.kind == Origin.SIMULATED:
        return simulated.spread(config["personalities"], config["count"])
    if drawn := live.draw(evaluation.agent, config["window"], config["count"]):
        return drawn
    raise NoConversations(_("No conversation with a reply closed in this window. Choose a longer one, or import some."))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
