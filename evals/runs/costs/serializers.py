"""An estimate takes the body that would start the run, and needs no confirmation or name."""

from rest_framework import serializers

from evals.runs.engine.serializers import UsageOutput
from evals.runs.evaluations.config_input import EvaluationInput
from evals.runs.judge_checks.serializers import JudgeCheckInput
from evals.runs.replays.serializers import MissingInput, ReplayInput
from raiz.web.serializers import Name, Output


class EvaluationEstimateInput(EvaluationInput):
    confirm_cost = serializers.BooleanField(required=False)  # type: ignore[assignment]
    name = Name(required=False)


class ReplayEstimateInput(ReplayInput):
    confirm_cost = serializers.BooleanField(required=False)  # type: ignore[assignment]


class MissingEstimateInput(MissingInput):
    confirm_cost = serializers.BooleanField(required=False)  # type: ignore[assignment]


class JudgeCheckEstimateInput(JudgeCheckInput):
    confirm_cost = serializers.BooleanField(required=False)  # type: ignore[assignment]


class EstimateOutput(Output):
    items = serializers.IntegerField(help_text="The conversations or cases that the run would have.")
    basis = serializers.ChoiceField(["cases", "conversations", "simulations", "assumption"])
    usage = UsageOutput()
    usage_by_model = serializers.DictField(child=UsageOutput())
    cost_usd = serializers.FloatField(allow_null=True, help_text="Null when a model's price is unknown.")
    unpriced_models = serializers.ListField(child=serializers.CharField())
