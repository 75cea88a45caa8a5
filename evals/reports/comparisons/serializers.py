from rest_framework import serializers

from evals.reports.comparisons.comparison import VERDICTS
from evals.reports.comparisons.verdicts import OUTCOMES
from evals.runs.evaluations.serializers import EvaluationResultOutput, IntervalField
from evals.runs.replays.serializers import ReplayResultOutput
from raiz.web.serializers import Input, Output, Text


class ComparisonQuery(Input):
    baseline_id = Text(
        100, required=False, help_text="The other run. By default, the one that it repeats, or the nearest of its kind."
    )


class ChangeOutput(Output):
    key = serializers.CharField()
    name = serializers.CharField()
    before = serializers.FloatField(allow_null=True)
    after = serializers.FloatField(allow_null=True)
    difference = serializers.FloatField(allow_null=True)
    interval = IntervalField()
    verdict = serializers.ChoiceField(VERDICTS)
    conversations_needed = serializers.IntegerField(allow_null=True)


class WarningOutput(Output):
    code = serializers.CharField()
    message = serializers.CharField()


class PairOutput(Output):
    before = EvaluationResultOutput()
    after = EvaluationResultOutput()
    difference = serializers.FloatField()


class ComparisonOutput(Output):
    baseline_id = serializers.CharField(source="baseline.id", help_text="The older of the two runs: before.")
    run_id = serializers.CharField(source="run.id", help_text="The newer of the two: after.")
    verdict = serializers.ChoiceField(VERDICTS)
    setbacks = serializers.ListField(child=serializers.CharField(), help_text="The measures or cases that got worse.")
    warnings = WarningOutput(many=True, source="explained_warnings")
    changed_fields = serializers.ListField(child=serializers.CharField())


class ScoreComparisonOutput(ComparisonOutput):
    paired = serializers.BooleanField()
    overall = ChangeOutput()
    criteria = ChangeOutput(many=True)
    checks = ChangeOutput(many=True, help_text="The share of conversations in which each held.")
    resolution = ChangeOutput()
    error_rate = ChangeOutput(source="errors")
    handoff_rate = ChangeOutput(source="handoffs")
    incident_rate = ChangeOutput(source="incidents")
    changed_most = PairOutput(many=True)


class CaseChangeOutput(Output):
    case_id = serializers.CharField()
    outcome = serializers.ChoiceField(OUTCOMES)
    case_edited = serializers.BooleanField()
    before = ReplayResultOutput(allow_null=True)
    after = ReplayResultOutput(allow_null=True)


class VerdictComparisonOutput(ComparisonOutput):
    counts = serializers.DictField(child=serializers.IntegerField())
    different_judge = serializers.BooleanField()
    cases = CaseChangeOutput(many=True)
