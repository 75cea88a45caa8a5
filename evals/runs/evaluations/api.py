from evals.runs.engine.serializers import ResumeInput
from evals.runs.evaluations import operations
from evals.runs.evaluations.config_input import EvaluationInput
from evals.runs.evaluations.serializers import EvaluationOutput, EvaluationQuery, EvaluationResultOutput, SnapshotOutput
from raiz.web.api.routes import Route
from raiz.web.paging import PageQuery

routes = [
    Route(
        "evaluations.create",
        "POST /evaluations",
        operations.start_evaluation,
        EvaluationOutput,
        EvaluationInput,
        status=201,
    ),
    Route("evaluations.list", "GET /evaluations", operations.list_evaluations, EvaluationOutput, query=EvaluationQuery),
    Route("evaluations.get", "GET /evaluations/{id}", operations.get_evaluation, EvaluationOutput),
    Route(
        "evaluations.results",
        "GET /evaluations/{id}/results",
        operations.list_results,
        EvaluationResultOutput,
        query=PageQuery,
    ),
    Route("evaluations.snapshot", "GET /evaluations/{id}/snapshot", operations.get_snapshot, SnapshotOutput),
    Route("evaluations.cancel", "POST /evaluations/{id}/cancel", operations.cancel_evaluation, EvaluationOutput),
    Route(
        "evaluations.resume",
        "POST /evaluations/{id}/resume",
        operations.resume_evaluation,
        EvaluationOutput,
        ResumeInput,
    ),
    Route("evaluations.delete", "DELETE /evaluations/{id}", operations.delete_evaluation),
]
