from evals.reports.map import operations
from evals.reports.map.serializers import MapOutput, PlaceQuery
from evals.runs.evaluations.faults import ExampleOutput
from raiz.web.api.routes import Route

routes = [
    Route("evaluations.map", "GET /evaluations/{id}/map", operations.get_map, MapOutput),
    Route(
        "evaluations.mapConversations",
        "GET /evaluations/{id}/map/conversations",
        operations.list_place_conversations,
        ExampleOutput,
        query=PlaceQuery,
    ),
]
