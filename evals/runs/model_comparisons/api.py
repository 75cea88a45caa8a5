from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from evals.runs.costs.serializers import EstimateOutput, estimate_input
from evals.runs.engine.api import run_routes
from evals.runs.engine.serializers import ItemOutput, RunInput, RunOutput
from evals.runs.exports.api import export_route
from evals.runs.model_comparisons import operations
from evals.runs.model_comparisons.choice import ChoiceConclusion, Rank
from evals.runs.model_comparisons.models import ModelComparison
from evals.runs.model_comparisons.operations import MAX_CASES, MAX_MODELS
from evals.runs.replays.models import Verdict
from evals.runs.replays.serializers import CheckResultOutput
from raiz.agents.content_input import ContentInput
from raiz.agents.serializers import DraftOutput
from raiz.runtime.content import REASONING_EFFORTS
from raiz.web.api.routes import Route
from raiz.web.serializers import Input, Many, Name, Output, Text
from raiz.workspaces.serializers import ONE_LINE

TWO_TO_FIVE = _("Give two to five models.")


class ContenderInput(Input):
    model = Name(validators=[ONE_LINE], help_text="An alias, a model's name, or `connection::model`.")
    reasoning_effort = serializers.ChoiceField(list(REASONING_EFFORTS), required=False, allow_null=True)


class ModelComparisonInput(RunInput):
    name = Name(required=False, allow_null=True)
    models = Many(
        ContenderInput,
        MAX_MODELS,
        min_length=2,
        error_messages={"min_length": TWO_TO_FIVE, "max_length": TWO_TO_FIVE},
    )
    candidate = ContentInput(required=False, help_text="Changes to the live content that all the models share.")
    case_ids = serializers.ListField(child=Text(100), min_length=1, max_length=MAX_CASES, required=False)


ModelComparisonEstimateInput = estimate_input(ModelComparisonInput)


class ChosenModelInput(Input):
    number = serializers.IntegerField(min_value=0, required=False, help_text="The recommended one, if left out.")


class ContenderOutput(Output):
    number = serializers.IntegerField()
    model = serializers.CharField()
    resolved_model = serializers.CharField(source="resolved")
    reasoning_effort = serializers.CharField(allow_null=True)
    passed = serializers.IntegerField(source="figures.passed")
    failed = serializers.IntegerField(source="figures.failed")
    errors_ = serializers.IntegerField(source="figures.errors")
    pass_rate = serializers.FloatField(source="figures.pass_rate", allow_null=True, help_text="An error is no pass.")
    interval = serializers.ListField(source="figures.interval", child=serializers.FloatField(), allow_null=True)
    incidents = serializers.IntegerField(source="figures.incidents")
    p50_ms = serializers.IntegerField(source="figures.p50_ms", allow_null=True)
    p95_ms = serializers.IntegerField(source="figures.p95_ms", allow_null=True)
    cost_per_thousand_usd = serializers.FloatField(
        source="figures.cost_usd", allow_null=True, help_text="The agent's own, for 1,000 conversations."
    )
    rank = serializers.ChoiceField([*map(str, Rank)], source="figures.rank", allow_null=True)


class ModelAttemptOutput(ItemOutput):
    case_id = serializers.CharField()
    number = serializers.IntegerField(source="contender", help_text="Of the model.")
    verdict = serializers.ChoiceField(Verdict.values)
    incident = serializers.BooleanField(source="is_incident")
    reply = serializers.CharField(allow_null=True)
    checks = CheckResultOutput(many=True, source="check_results")
    reasons = serializers.ListField(child=serializers.CharField())


class ModelComparisonSummary(RunOutput):
    case_ids = serializers.ListField(child=serializers.CharField())
    replies_per_conversation = serializers.FloatField(allow_null=True, help_text="Null when 4 were assumed.")
    conclusion = serializers.ChoiceField([*map(str, ChoiceConclusion)], source="summary.conclusion")
    recommended = serializers.IntegerField(source="summary.recommended", allow_null=True, help_text="Its number.")
    contenders = ContenderOutput(many=True, source="rows")


class ModelComparisonOutput(ModelComparisonSummary):
    results = ModelAttemptOutput(many=True, source="finished_results")


routes = [
    Route(
        "modelComparisons.create",
        "POST /model-comparisons",
        operations.start_model_comparison,
        ModelComparisonOutput,
        ModelComparisonInput,
        status=201,
    ),
    *run_routes(
        "modelComparisons", "/model-comparisons", ModelComparison, ModelComparisonOutput, ModelComparisonSummary
    ),
    export_route("modelComparisons", "/model-comparisons", ModelComparison),
    Route(
        "modelComparisons.estimate",
        "POST /model-comparisons/estimate",
        operations.estimate_model_comparison,
        EstimateOutput,
        ModelComparisonEstimateInput,
    ),
    Route(
        "modelComparisons.apply",
        "POST /model-comparisons/{id}/apply",
        operations.apply_model,
        DraftOutput,
        ChosenModelInput,
    ),
]
