from rest_framework import serializers

from evals.runs.costs.serializers import estimate_input
from evals.runs.engine.serializers import ItemOutput, RunInput, RunOutput
from evals.runs.evaluations.serializers import IntervalField
from evals.runs.judge_checks.models import JudgeOutcome, Opinion
from evals.runs.replays.models import Verdict
from raiz.web.paging import PageQuery
from raiz.web.serializers import Input, Output, Text

MAX_CASES = 500


class JudgeCheckInput(RunInput):
    case_ids = serializers.ListField(child=Text(100), min_length=1, max_length=MAX_CASES, required=False)


JudgeCheckEstimateInput = estimate_input(JudgeCheckInput)


class JudgeAnswerOutput(Output):
    expected = serializers.ChoiceField([Verdict.PASSED.value, Verdict.FAILED.value])
    verdict = serializers.ChoiceField(Verdict.values)
    reasons = serializers.ListField(child=serializers.CharField())


class JudgeCheckResultOutput(ItemOutput):
    case_id = serializers.CharField()
    outcome = serializers.ChoiceField(JudgeOutcome.values)
    expectation = serializers.CharField(allow_null=True)
    preferred_response = serializers.CharField(allow_null=True)
    original = JudgeAnswerOutput(allow_null=True)
    preferred = JudgeAnswerOutput(allow_null=True)


class JudgeCheckSummary(RunOutput):
    as_expected = serializers.IntegerField(source="summary.passed")
    to_review = serializers.IntegerField(source="summary.failed")
    not_judged = serializers.IntegerField(source="summary.errors")
    rate = serializers.FloatField(source="summary.rate", allow_null=True)
    rate_interval = IntervalField(source="summary.rateInterval")


class JudgeCheckOutput(JudgeCheckSummary):
    results = JudgeCheckResultOutput(many=True, source="finished_results")


class OpinionInput(Input):
    result_id = Text(100)
    criterion = Text(60, required=False, allow_null=True, help_text="Its key. Leave it out for a replay's verdict.")
    agrees = serializers.BooleanField()


class OpinionQuery(PageQuery):
    run_id = Text(100, required=False)
    agentId = Text(100, source="run__agent_id", required=False)
    agrees = serializers.BooleanField(required=False)


class OpinionOutput(Output):
    id = serializers.CharField()
    run_id = serializers.CharField()
    result_id = serializers.CharField()
    criterion = serializers.SerializerMethodField()
    judge = serializers.CharField()
    agrees = serializers.BooleanField()
    created_by = serializers.CharField(source="author_name")
    created_at = serializers.DateTimeField()

    def get_criterion(self, opinion: Opinion) -> str | None:
        return opinion.criterion or None


class AgreementOutput(Output):
    judge = serializers.CharField()
    criterion = serializers.CharField(allow_null=True, help_text="Null for the verdicts of replays.")
    name = serializers.CharField()
    reviewed = serializers.IntegerField()
    agreed = serializers.IntegerField()
    rate = serializers.FloatField()
    rate_interval = IntervalField()
