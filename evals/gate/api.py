from evals.gate import operations
from evals.gate.serializers import CoverageOutput, MissingEstimateInput, MissingInput, ProofOutput
from evals.runs.costs.serializers import EstimateOutput
from evals.runs.replays.serializers import ReplaySummary
from raiz.web.api.routes import Route

routes = [
    Route("agents.coverage", "GET /agents/{id}/coverage", operations.get_live_coverage, CoverageOutput),
    Route("agents.proof", "GET /agents/{id}/versions/{versionId}/proof", operations.get_proof, ProofOutput),
    Route("drafts.coverage", "GET /agents/{id}/draft/coverage", operations.get_draft_coverage, CoverageOutput),
    Route("evalRuns.coverage", "GET /eval-runs/{id}/coverage", operations.get_run_coverage, CoverageOutput),
    Route(
        "evalRuns.missing",
        "POST /eval-runs/missing",
        operations.replay_missing,
        ReplaySummary,
        MissingInput,
        status=201,
    ),
    Route(
        "evalRuns.estimateMissing",
        "POST /eval-runs/missing/estimate",
        operations.estimate_missing,
        EstimateOutput,
        MissingEstimateInput,
    ),
]
