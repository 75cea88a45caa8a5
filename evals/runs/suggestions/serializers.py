from rest_framework import serializers

from evals.runs.costs.serializers import estimate_input
from evals.runs.engine.serializers import ItemOutput, RunInput, RunOutput
from evals.runs.suggestions.subjects import Topic
from raiz.web.serializers import Text


class SuggestionsInput(RunInput):
    about = serializers.ListField(
        child=Text(100),
        max_length=1000,
        required=False,
        help_text="Any of rules, skills, steps, tools and replies, or single keys such as node:ID and tool:NAME. "
        "By default, everything.",
    )
    scenarios = serializers.BooleanField(default=True, help_text="Whether to propose whole conversations too.")


SuggestionsEstimateInput = estimate_input(SuggestionsInput)


class SuggestionRunOutput(RunOutput):
    scenarios = serializers.BooleanField(source="with_scenarios")
    cases = serializers.IntegerField(source="summary.cases", help_text="Written cases and scenarios that it added.")
    expectations = serializers.IntegerField(source="summary.expectations", help_text="Drafted for sampled replies.")
    duplicates = serializers.IntegerField(source="summary.duplicates", help_text="Left out, as they already exist.")
    dropped_cases = serializers.IntegerField(source="summary.droppedCases", help_text="Left out as invalid.")
    dropped_checks = serializers.IntegerField(source="summary.droppedChecks", help_text="Left out as invalid.")
    errors_ = serializers.IntegerField(source="summary.errors", help_text="Subjects that got no usable answer.")


class SuggestionOutput(ItemOutput):
    topic = serializers.ChoiceField(Topic.values)
    subject = serializers.CharField(help_text="Its key, or the id of a sampled reply's case.")
    name = serializers.CharField()
    case_ids = serializers.ListField(child=serializers.CharField())
    duplicates = serializers.IntegerField()
    dropped_cases = serializers.IntegerField()
    dropped_checks = serializers.IntegerField()
