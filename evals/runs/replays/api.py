from evals.runs.engine.serializers import ResumeInput
from evals.runs.replays import operations, publishing
from evals.runs.replays.serializers import (
    CoverageOutput,
    MissingInput,
    ReplayInput,
    ReplayOutput,
    ReplayQuery,
    ReplaySummary,
)
from raiz.agents.serializers import DraftOutput
from raiz.web.api.routes import Route

routes = [
    Route("evalRuns.create", "POST /eval-runs", operations.start_replay, ReplayOutput, ReplayInput, status=201),
    Route("evalRuns.list", "GET /eval-runs", operations.list_replays, ReplaySummary, query=ReplayQuery),
    Route("evalRuns.get", "GET /eval-runs/{id}", operations.get_replay, ReplayOutput),
    Route("evalRuns.cancel", "POST /eval-runs/{id}/cancel", operations.cancel_replay, ReplayOutput),
    Route("evalRuns.resume", "POST /eval-runs/{id}/resume", operations.resume_replay, ReplayOutput, ResumeInput),
    Route("evalRuns.delete", "DELETE /eval-runs/{id}", operations.delete_replay),
    Route("evalRuns.applyProposal", "POST /eval-runs/{id}/apply", operations.apply_proposal, DraftOutput),
    Route("evalRuns.coverage", "GET /eval-runs/{id}/coverage", publishing.get_run_coverage, CoverageOutput),
    Route("drafts.coverage", "GET /agents/{id}/draft/coverage", publishing.get_draft_coverage, CoverageOutput),
    Route(
        "evalRuns.missing",
        "POST /eval-runs/missing",
        publishing.replay_missing,
        ReplaySummary,
        MissingInput,
        status=201,
    ),
]
