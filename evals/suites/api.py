from evals.runs.replays.serializers import ReplaySummary
from evals.suites import operations
from evals.suites.serializers import PushInput, PushOutput, SuiteInput, SuiteOutput, SuiteReplayInput
from raiz.web.api.routes import Route

routes = [
    Route("suites.push", "POST /agents/{id}/push", operations.push, PushOutput, PushInput),
    Route("suites.coverage", "POST /agents/{id}/suite/coverage", operations.get_suite, SuiteOutput, SuiteInput),
    Route(
        "suites.replay",
        "POST /agents/{id}/suite/replay",
        operations.replay_suite,
        ReplaySummary,
        SuiteReplayInput,
        status=201,
    ),
]
