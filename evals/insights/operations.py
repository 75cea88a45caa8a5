"""The operations on the map."""

from django.utils.translation import gettext as _

from evals.insights.faults import Example
from evals.insights.map import FailureMap, Spot
from evals.insights.serializers import PlaceQuery
from evals.runs.evaluations.operations import WORST_FIRST, get_evaluation
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.web.paging import Page, paged
from raiz.web.serializers import validated


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_map(actor: Actor, evaluation_id: str) -> FailureMap:
    """For each node, connection, tool and criterion: the conversations that passed through, and the findings there."""
    return FailureMap(get_evaluation(actor, evaluation_id))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def list_place_conversations(actor: Actor, evaluation_id: str, query: object) -> Page[Example]:
    """The conversations that passed through one place of the map, worst first, each with its findings there."""
    return conversations_at(get_map(actor, evaluation_id), query)


def conversations_at(failures: FailureMap, data: object) -> Page[Example]:
    query = validated(PlaceQuery, data)
    spot = spot_of(failures, query["place"])
    ids = [result_id for result_id, faults in spot.faults.items() if faults or query["show"] == "all"]
    page = paged(failures.evaluation.results.filter(pk__in=ids).select_related("conversation"), query, WORST_FIRST)
    return Page([Example(result, spot.faults[result.id]) for result in page.rows], page.next_cursor)


def spot_of(failures: FailureMap, key: str) -> Spot:
    if spot := next((spot for spot in failures.spots if spot.key == key), None):
        return spot
    raise InvalidInput.of("place", _("Send the key of a place in this evaluation's map."))
