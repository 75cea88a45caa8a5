from evals.replays import operations
from evals.replays.serializers import ReplayInput, ReplayOutput, ReplayQuery, ReplaySummary
from raiz.common.api.routes import Route

routes = [
    Route("evalRuns.create", "POST /eval-runs", operations.start_replay, ReplayOutput, ReplayInput, status=201),
    Route("evalRuns.list", "GET /eval-runs", operations.list_replays, ReplaySummary, query=ReplayQuery),
    Route("evalRuns.get", "GET /eval-runs/{id}", operations.get_replay, ReplayOutput),
    Route("evalRuns.cancel", "POST /eval-runs/{id}/cancel", operations.cancel_replay, ReplayOutput),
    Route("evalRuns.delete", "DELETE /eval-runs/{id}", operations.delete_replay),
]
