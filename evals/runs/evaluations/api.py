from dataclasses import replace

from evals.cases import api as cases
from evals.runs.costs.serializers import EstimateOutput
from evals.runs.engine.api import run_routes
from evals.runs.evaluations.config_input import EvaluationEstimateInput, EvaluationInput, RepeatInput
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations.keeping import keep_result
from evals.runs.evaluations.operations.results import get_snapshot, list_results
from evals.runs.evaluations.operations.starting import estimate_evaluation, repeat_evaluation, start_evaluation
from evals.runs.evaluations.serializers import EvaluationOutput, EvaluationResultOutput, KeptResultInput, SnapshotOutput
from evals.runs.exports.api import export_route
from raiz.web.api.routes import Route, Variant
from raiz.web.paging import PageQuery

FROM_A_RESULT = Variant(lambda body: "resultId" in body, keep_result, KeptResultInput)
routes = [
    replace(cases.create, variants=(FROM_A_RESULT, *cases.create.variants)),
    Route(
        "evaluations.create",
        "POST /evaluations",
        start_evaluation,
        EvaluationOutput,
        EvaluationInput,
        status=201,
    ),
    Route(
        "evaluations.results",
        "GET /evaluations/{id}/results",
        list_results,
        EvaluationResultOutput,
        query=PageQuery,
    ),
    Route("evaluations.snapshot", "GET /evaluations/{id}/snapshot", get_snapshot, SnapshotOutput),
    *run_routes("evaluations", "/evaluations", Evaluation, EvaluationOutput),
    export_route("evaluations", "/evaluations", Evaluation),
    Route(
        "evaluations.estimate",
        "POST /evaluations/estimate",
        estimate_evaluation,
        EstimateOutput,
        EvaluationEstimateInput,
    ),
    Route(
        "evaluations.repeat",
        "POST /evaluations/{id}/repeat",
        repeat_evaluation,
        EvaluationOutput,
        RepeatInput,
        status=201,
    ),
]
