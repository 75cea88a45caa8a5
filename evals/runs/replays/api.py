from evals.runs.costs.serializers import EstimateOutput
from evals.runs.engine.api import run_routes
from evals.runs.exports.api import export_route
from evals.runs.replays import operations
from evals.runs.replays.models import Replay
from evals.runs.replays.operations import estimate_replay
from evals.runs.replays.serializers import ReplayEstimateInput, ReplayInput, ReplayOutput, ReplayQuery, ReplaySummary
from raiz.agents.serializers import DraftOutput
from raiz.web.api.routes import Route

routes = [
    Route("evalRuns.create", "POST /eval-runs", operations.start_replay, ReplayOutput, ReplayInput, status=201),
    *run_routes("evalRuns", "/eval-runs", Replay, ReplayOutput, ReplaySummary, ReplayQuery),
    export_route("evalRuns", "/eval-runs", Replay),
    Route("evalRuns.estimate", "POST /eval-runs/estimate", estimate_replay, EstimateOutput, ReplayEstimateInput),
    Route("evalRuns.applyProposal", "POST /eval-runs/{id}/apply", operations.apply_proposal, DraftOutput),
]
