from evals.reports.comparisons.operations import compare_evaluations, compare_replays, repeat_evaluation
from evals.reports.comparisons.serializers import (
    ComparisonQuery,
    RepeatInput,
    ScoreComparisonOutput,
    VerdictComparisonOutput,
)
from evals.runs.evaluations.serializers import EvaluationOutput
from raiz.web.api.routes import Route

routes = [
    Route(
        "evaluations.repeat",
        "POST /evaluations/{id}/repeat",
        repeat_evaluation,
        EvaluationOutput,
        RepeatInput,
        status=201,
    ),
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
