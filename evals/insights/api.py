from evals.insights import operations, themes
from evals.insights.serializers import (
    ExampleOutput,
    GroupingOutput,
    MapOutput,
    PlaceQuery,
    ThemeCasesInput,
    ThemeCasesOutput,
    ThemesInput,
)
from raiz.web.api.routes import Route
from raiz.web.paging import PageQuery

routes = [
    Route("evaluations.map", "GET /evaluations/{id}/map", operations.get_map, MapOutput),
    Route(
        "evaluations.mapConversations",
        "GET /evaluations/{id}/map/conversations",
        operations.list_place_conversations,
        ExampleOutput,
        query=PlaceQuery,
    ),
    Route(
        "themes.request",
        "POST /evaluations/{id}/themes",
        themes.request_themes,
        GroupingOutput,
        ThemesInput,
        status=202,
    ),
    Route("themes.get", "GET /evaluations/{id}/themes", themes.get_themes, GroupingOutput),
    Route(
        "themes.conversations",
        "GET /evaluations/{id}/themes/{themeId}/conversations",
        themes.list_theme_conversations,
        ExampleOutput,
        query=PageQuery,
    ),
    Route(
        "themes.makeCases",
        "POST /evaluations/{id}/themes/{themeId}/cases",
        themes.make_theme_cases,
        ThemeCasesOutput,
        ThemeCasesInput,
    ),
]
