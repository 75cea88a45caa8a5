from evals.runs.costs.serializers import EstimateOutput
from evals.runs.engine.api import run_routes
from evals.runs.improvements.models import Improvement
from evals.runs.improvements.operations import apply_improvement, estimate_improvement, start_improvement
from evals.runs.improvements.serializers import (
    ChosenEditsInput,
    ImprovementEstimateInput,
    ImprovementInput,
    ImprovementOutput,
    ImprovementSummary,
)
from raiz.agents.serializers import DraftOutput
from raiz.web.api.routes import Route

routes = [
    Route(
        "improvements.create", "POST /improvements", start_improvement, ImprovementOutput, ImprovementInput, status=201
    ),
    Route(
        "improvements.estimate",
        "POST /improvements/estimate",
        estimate_improvement,
        EstimateOutput,
        ImprovementEstimateInput,
    ),
    *run_routes("improvements", "/improvements", Improvement, ImprovementOutput, ImprovementSummary),
    Route("improvements.apply", "POST /improvements/{id}/apply", apply_improvement, DraftOutput, ChosenEditsInput),
]
