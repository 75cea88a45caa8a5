"""Reading an evaluation and its results."""

from typing import Unpack

from django.db.models import QuerySet

from evals.runs.engine import operations as runs
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from raiz.common.access import Actor, Scope, needs
from raiz.common.lookups import found
from raiz.runtime.content import Content
from raiz.web.paging import Page, Paging, paged

WORST_FIRST = ("-is_incident", "rank", "id")


def evaluations_of(actor: Actor) -> QuerySet[Evaluation]:
    return runs.runs_of(actor, Evaluation)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_evaluation(actor: Actor, evaluation_id: str) -> Evaluation:
    return found(evaluations_of(actor), evaluation_id)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_results(actor: Actor, evaluation_id: str, **paging: Unpack[Paging]) -> Page[EvaluationResult]:
    """Finished conversations: incidents first, then those with no score, then worst first."""
    return paged(get_evaluation(actor, evaluation_id).finished_results, paging, WORST_FIRST)


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_snapshot(actor: Actor, evaluation_id: str) -> Content:
    """The content that the evaluation copied as it was created."""
    stored = get_evaluation(actor, evaluation_id).stored
    assert stored
    return stored.content
