"""The operations on the map."""

from typing import Unpack

from django.utils.translation import gettext as _

from evals.reports.map.places import FailureMap, Spot
from evals.runs.evaluations.faults import Example
from evals.runs.evaluations.operations.results import WORST_FIRST, get_evaluation
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.web.paging import Page, Paging, paged


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_map(actor: Actor, evaluation_id: str) -> FailureMap:
    """For each node, connection, tool and criterion: the conversations that passed through, and the findings there."""
    return FailureMap(get_evaluation(actor, evaluation_id))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_place_conversations(
    actor: Actor, evaluation_id: str, place: str, show: str = "all", **paging: Unpack[Paging]
) -> Page[Example]:
    """The conversations that passed through one place of the map, worst first, each with its findings there."""
    failures = get_map(actor, evaluation_id)
    return conversations_at(failures, spot_of(failures, place), show, **paging)


def conversations_at(failures: FailureMap, spot: Spot, show: str, **paging: Unpack[Paging]) -> Page[Example]:
    ids = [result_id for result_id, faults in spot.faults.items() if faults or show == "all"]
    page = paged(failures.evaluation.results.filter(pk__in=ids).select_related("conversation"), paging, WORST_FIRST)
    return Page([Example(result, spot.faults[result.id]) for result in page.rows], page.next_cursor)


def spot_of(failures: FailureMap, key: str) -> Spot:
    if spot := next((spot for spot in failures.spots if spot.key == key), None):
        return spot
    raise InvalidInput.of("place", _("Send the key of a place in this evaluation's map."))
