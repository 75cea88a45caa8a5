from evals.runs.costs.serializers import EstimateOutput
from evals.runs.engine.api import run_routes
from evals.runs.judge_checks.models import JudgeCheck
from evals.runs.judge_checks.operations import opinions
from evals.runs.judge_checks.operations.checks import estimate_judge_check, start_judge_check
from evals.runs.judge_checks.serializers import (
    AgreementOutput,
    JudgeCheckEstimateInput,
    JudgeCheckInput,
    JudgeCheckOutput,
    JudgeCheckSummary,
    OpinionInput,
    OpinionOutput,
    OpinionQuery,
)
from raiz.web.api.routes import Route

routes = [
    Route(
        "judgeChecks.create",
        "POST /judge-checks",
        start_judge_check,
        JudgeCheckOutput,
        JudgeCheckInput,
        status=201,
    ),
    *run_routes("judgeChecks", "/judge-checks", JudgeCheck, JudgeCheckOutput, JudgeCheckSummary),
    Route(
        "judgeChecks.estimate",
        "POST /judge-checks/estimate",
        estimate_judge_check,
        EstimateOutput,
        JudgeCheckEstimateInput,
    ),
    Route("opinions.create", "POST /opinions", opinions.give_opinion, OpinionOutput, OpinionInput, status=201),
    Route("opinions.list", "GET /opinions", opinions.list_opinions, OpinionOutput, query=OpinionQuery),
    Route("opinions.delete", "DELETE /opinions/{id}", opinions.withdraw_opinion),
    Route("opinions.agreement", "GET /agents/{id}/judge-agreement", opinions.get_agreement, AgreementOutput),
]
