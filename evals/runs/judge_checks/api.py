from evals.runs.judge_checks import checks, opinions
from evals.runs.judge_checks.serializers import (
    AgreementOutput,
    JudgeCheckInput,
    JudgeCheckOutput,
    JudgeCheckQuery,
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
        checks.start_judge_check,
        JudgeCheckOutput,
        JudgeCheckInput,
        status=201,
    ),
    Route("judgeChecks.list", "GET /judge-checks", checks.list_judge_checks, JudgeCheckSummary, query=JudgeCheckQuery),
    Route("judgeChecks.get", "GET /judge-checks/{id}", checks.get_judge_check, JudgeCheckOutput),
    Route("judgeChecks.cancel", "POST /judge-checks/{id}/cancel", checks.cancel_judge_check, JudgeCheckOutput),
    Route("judgeChecks.delete", "DELETE /judge-checks/{id}", checks.delete_judge_check),
    Route("opinions.create", "POST /opinions", opinions.give_opinion, OpinionOutput, OpinionInput, status=201),
    Route("opinions.list", "GET /opinions", opinions.list_opinions, OpinionOutput, query=OpinionQuery),
    Route("opinions.delete", "DELETE /opinions/{id}", opinions.withdraw_opinion),
    Route("opinions.agreement", "GET /agents/{id}/judge-agreement", opinions.get_agreement, AgreementOutput),
]
