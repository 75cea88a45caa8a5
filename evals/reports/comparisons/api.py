from evals.reports.comparisons.operations import compare_evaluations, compare_replays
from evals.reports.comparisons.serializers import (
    ComparisonQuery,
    ScoreComparisonOutput,
    VerdictComparisonOutput,
)
from raiz.web.api.routes import Route

routes = [
    Route(
        "evaluations.compare",
        "GET /evaluations/{id}/comparison",
        compare_evaluations,
        ScoreComparisonOutput,
        query=ComparisonQuery,
    ),
    Route(
        "evalRuns.compare",
        "GET /eval-runs/{id}/comparison",
        compare_replays,
        VerdictComparisonOutput,
        query=ComparisonQuery,
    ),
]
