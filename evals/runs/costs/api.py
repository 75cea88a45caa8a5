from evals.runs.costs import operations, serializers
from raiz.web.api.routes import Route

ESTIMATES = [
    ("evaluations.estimate", "/evaluations", operations.estimate_evaluation, serializers.EvaluationEstimateInput),
    ("evalRuns.estimate", "/eval-runs", operations.estimate_replay, serializers.ReplayEstimateInput),
    ("evalRuns.estimateMissing", "/eval-runs/missing", operations.estimate_missing, serializers.MissingEstimateInput),
    ("judgeChecks.estimate", "/judge-checks", operations.estimate_judge_check, serializers.JudgeCheckEstimateInput),
]
routes = [
    Route(name, f"POST {address}/estimate", operation, serializers.EstimateOutput, body)
    for name, address, operation, body in ESTIMATES
]
