from rest_framework import serializers

from evals.reports.comparisons.verdicts import OUTCOMES
from evals.runs.engine.serializers import CapInput, Confirmation
from evals.runs.evaluations.serializers import EvaluationResultOutput, IntervalField
from evals.runs.replays.serializers import ReplayResultOutput
from raiz.web.serializers import Input, Name, Output, Text

VERDICTS = ["better", "worse", "cant_tell"]


class RepeatInput(CapInput):
    confirm_cost = Confirmation()
    name = Name(min_length=3, required=False)


class ComparisonQuery(Input):
    baseline_id = Text(100, required=False, help_text="For a repeat, it defaults to the evaluation that it repeats.")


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


class ScoreComparisonOutput(Output):
    baseline_id = serializers.CharField(source="baseline.id")
    paired = serializers.BooleanField()
    verdict = serializers.ChoiceField(VERDICTS)
    warnings = WarningOutput(many=True, source="explained_warnings")
    overall = ChangeOutput()
    criteria = ChangeOutput(many=True)
    resolution = ChangeOutput()
    error_rate = ChangeOutput(source="errors")
    changed_most = PairOutput(many=True)
    changed_fields = serializers.ListField(child=serializers.CharField())


class CaseChangeOutput(Output):
    case_id = serializers.CharField()
    outcome = serializers.ChoiceField(OUTCOMES)
    case_edited = serializers.BooleanField()
    before = ReplayResultOutput(allow_null=True)
    after = ReplayResultOutput(allow_null=True)


class VerdictComparisonOutput(Output):
    baseline_id = serializers.CharField(source="baseline.id")
    counts = serializers.DictField(child=serializers.IntegerField())
    different_judge = serializers.BooleanField()
    cases = CaseChangeOutput(many=True)
    changed_fields = serializers.ListField(child=serializers.CharField())
