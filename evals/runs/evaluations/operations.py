import re
import unicodedata
from itertools import count

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from evals.runs.engine import operations as runs
from evals.runs.evaluations import live, simulated
from evals.runs.evaluations.config_input import EvaluationInput, config_of
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from raiz.agents.models import Agent
from raiz.agents.operations import lock_agent
from raiz.agents.problems import require_valid_flow
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import DomainError, InvalidInput
from raiz.common.json import Json
from raiz.common.lookups import found
from raiz.conversations.models import Origin
from raiz.runtime.content import Content
from raiz.web.paging import Page, PageQuery, paged
from raiz.web.serializers import validated
from raiz.workspaces.providers import agent_role, configured_provider

WORST_FIRST = ("-is_incident", "rank", "id")


class NoConversations(DomainError):
    code = "NO_CONVERSATIONS"


def evaluations_of(actor: Actor) -> QuerySet[Evaluation]:
    return runs.runs_of(actor, Evaluation)


@needs(Scope.WRITE_AGENTS, Scope.READ_CONVERSATIONS)
def start_evaluation(actor: Actor, data: object) -> Evaluation:
    """Score simulated customers against the draft or a candidate, or a random sample of real conversations."""
    fields = validated(EvaluationInput, data)
    with transaction.atomic():
        agent = lock_agent(actor, fields["agent_id"])
        evaluation = new_evaluation(agent, fields["name"], config_of(fields), fields.get("candidate"))
        runs.start(actor, evaluation, _pending_results(evaluation), fields)
    return evaluation


def is_name_taken(agent: Agent, name: str) -> bool:
    return Evaluation.objects.filter(agent=agent, folded_name=_folded(name)).exists()


def free_name(agent: Agent, name: str) -> str:
    """For a copy: "Sin cupo" and "Sin cupo (2)" both give "Sin cupo (3)" when they are taken."""
    stem = re.sub(r" \(\d+\)$", "", name)[:190]
    taken = set(Evaluation.objects.filter(agent=agent).values_list("folded_name", flat=True))
    return next(copy for number in count(2) if _folded(copy := f"{stem} ({number})") not in taken)


def simulated_content(agent: Agent, candidate: Json | None) -> Content:
    """A candidate is the live content with some fields replaced, as in a replay."""
    return agent.draft.content if candidate is None else agent.content.replacing(candidate)


def new_evaluation(agent: Agent, name: str, config: Json, candidate: Json | None = None) -> Evaluation:
    """Not yet saved. The agent is locked, which is what keeps the name unique."""
    if is_name_taken(agent, name):
        raise InvalidInput.of("name", _("This agent already has an evaluation with that name. Choose another."))
    is_simulated = config["origin"] == Origin.SIMULATED
    content = simulated_content(agent, candidate) if is_simulated else agent.content
    require_valid_flow(content)
    provider = configured_provider(agent.workspace_id)
    actors = {**agent_role(provider, content), "customer": provider.customer} if is_simulated else {}
    return Evaluation(
        agent=agent,
        kind=config["origin"],
        name=name,
        folded_name=_folded(name),
        config=config,
        candidate=None if candidate is None else content.differences_from(agent.content),
        stored=agent.store(content),
        model_names=actors | {"judge": provider.judge},
    )


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_evaluation(actor: Actor, evaluation_id: str) -> Evaluation:
    return found(evaluations_of(actor), evaluation_id)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_results(actor: Actor, evaluation_id: str, query: object) -> Page[EvaluationResult]:
    """Finished conversations: incidents first, then those with no score, then worst first."""
    return paged(get_evaluation(actor, evaluation_id).finished_results, validated(PageQuery, query), WORST_FIRST)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_snapshot(actor: Actor, evaluation_id: str) -> Content:
    """The content that the evaluation copied as it was created."""
    stored = get_evaluation(actor, evaluation_id).stored
    assert stored
    return stored.content


def _pending_results(evaluation: Evaluation) -> list[EvaluationResult]:
    config = evaluation.config
    if evaluation.kind == Origin.SIMULATED:
        return simulated.spread(config["personalities"], config["count"])
    if drawn := live.draw(evaluation.agent, config["window"], config["count"]):
        return drawn
    raise NoConversations(_("No conversation with a reply closed in this window. Choose a longer one, or import some."))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
