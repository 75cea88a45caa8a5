from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from evals.cases.serializers import MAX_EXPECTATION, CaseOutput
from evals.runs.costs.serializers import estimate_input
from evals.runs.engine.models import RunStatus
from evals.runs.engine.serializers import CapInput, Confirmation, UsageOutput
from evals.runs.evaluations.faults import ExampleOutput
from evals.runs.themes.models import ThemeRun
from evals.runs.themes.operations import CASES_AT_ONCE
from raiz.web.serializers import Input, Output, Text


class ThemesInput(CapInput):
    confirm_cost = Confirmation()


ThemesEstimateInput = estimate_input(ThemesInput)


class ThemeOutput(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    expectation = serializers.CharField()
    count = serializers.IntegerField()
    examples = ExampleOutput(many=True)


class GroupingOutput(Output):
    status = serializers.SerializerMethodField()
    error_code = serializers.CharField(allow_null=True)
    error_message = serializers.CharField(allow_null=True)
    model = serializers.CharField(source="model_names.judge")
    usage = UsageOutput()
    cost_usd = serializers.FloatField(allow_null=True, help_text="Null when the model's price is unknown.")
    max_cost_usd = serializers.FloatField(allow_null=True)
    max_tokens = serializers.IntegerField(allow_null=True)
    weak = serializers.IntegerField(help_text="Conversations with a low score.")
    ungrouped = serializers.IntegerField(
        source="current.ungrouped", allow_null=True, help_text="Those of them that fit no theme."
    )
    themes = ThemeOutput(
        source="current.themes", many=True, default=list, help_text="Of the last request that completed."
    )
    created_at = serializers.DateTimeField()

    @extend_schema_field(serializers.ChoiceField(["queued", "running", "completed", "failed"]))
    def get_status(self, run: ThemeRun) -> str:
        """One that was cancelled, or reached its cap, has found no themes."""
        return RunStatus.FAILED if run.status == RunStatus.CANCELLED else run.status


class ThemeCasesInput(Input):
    expectation = Text(MAX_EXPECTATION, required=False, help_text="In place of the theme's own.")
    count = serializers.IntegerField(min_value=1, max_value=50, default=CASES_AT_ONCE)


class ThemeCasesOutput(Output):
    created = serializers.IntegerField(help_text="How many of the cases are new.")
    cases = CaseOutput(many=True)
