from evals.runs.costs.serializers import EstimateOutput
from evals.runs.evaluations.faults import ExampleOutput
from evals.runs.themes import operations
from evals.runs.themes.serializers import (
    GroupingOutput,
    ThemeCasesInput,
    ThemeCasesOutput,
    ThemesEstimateInput,
    ThemesInput,
)
from raiz.web.api.routes import Route
from raiz.web.paging import PageQuery

routes = [
    Route(
        "themes.estimate",
        "POST /evaluations/{id}/themes/estimate",
        operations.estimate_themes,
        EstimateOutput,
        ThemesEstimateInput,
    ),
    Route(
        "themes.request",
        "POST /evaluations/{id}/themes",
        operations.request_themes,
        GroupingOutput,
        ThemesInput,
        status=202,
    ),
    Route("themes.get", "GET /evaluations/{id}/themes", operations.get_themes, GroupingOutput),
    Route(
        "themes.conversations",
        "GET /evaluations/{id}/themes/{themeId}/conversations",
        operations.list_theme_conversations,
        ExampleOutput,
        query=PageQuery,
    ),
    Route(
        "themes.makeCases",
        "POST /evaluations/{id}/themes/{themeId}/cases",
        operations.make_theme_cases,
        ThemeCasesOutput,
        ThemeCasesInput,
    ),
]
