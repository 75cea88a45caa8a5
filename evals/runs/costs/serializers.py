from rest_framework import serializers

from evals.runs.engine.serializers import UsageOutput
from raiz.web.serializers import Input, Name, Output


def estimate_input(start: type[Input]) -> type[Input]:
    """An estimate takes the body that would start the run, and needs no confirmation or name."""
    optional: dict[str, object] = {"confirm_cost": serializers.BooleanField(required=False)}
    if (name := start._declared_fields.get("name")) and name.required:
        optional["name"] = Name(required=False)
    return type(f"{start.__name__.removesuffix('Input')}EstimateInput", (start,), optional)


class EstimateOutput(Output):
    items = serializers.IntegerField(help_text="The conversations or cases that the run would have.")
    basis = serializers.ChoiceField(["cases", "conversations", "simulations", "assumption"])
    usage = UsageOutput()
    usage_by_model = serializers.DictField(child=UsageOutput())
    cost_usd = serializers.FloatField(allow_null=True, help_text="Null when a model's price is unknown.")
    unpriced_models = serializers.ListField(child=serializers.CharField())
