from evals.runs.costs.serializers import EstimateOutput
from evals.runs.engine.api import run_routes
from evals.runs.suggestions import operations
from evals.runs.suggestions.models import SuggestionRun
from evals.runs.suggestions.serializers import (
    SuggestionOutput,
    SuggestionRunOutput,
    SuggestionsEstimateInput,
    SuggestionsInput,
)
from raiz.web.api.routes import Route
from raiz.web.paging import PageQuery

routes = [
    Route(
        "suggestions.create",
        "POST /suggestions",
        operations.suggest_cases,
        SuggestionRunOutput,
        SuggestionsInput,
        status=201,
    ),
    Route(
        "suggestions.estimate",
        "POST /suggestions/estimate",
        operations.estimate_suggestions,
        EstimateOutput,
        SuggestionsEstimateInput,
    ),
    Route(
        "suggestions.results",
        "GET /suggestions/{id}/results",
        operations.list_suggestions,
        SuggestionOutput,
        query=PageQuery,
    ),
    *run_routes("suggestions", "/suggestions", SuggestionRun, SuggestionRunOutput),
]
