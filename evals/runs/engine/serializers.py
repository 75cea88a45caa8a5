import math
import re
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from evals.runs.engine.models import Run
from raiz.common.json import Json
from raiz.web.paging import PageQuery
from raiz.web.serializers import Input, Output, Text


class Confirmation(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if data is not True:
            raise serializers.ValidationError(_("Model calls cost money. Send true to confirm."))
        return True


class Dollars(serializers.FloatField):
    """Also as people type it: "0,05" and "US$ 0.05" are both five cents."""

    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, str):
            data = re.sub(r"(?i)\s|usd|(us)?\$", "", data)
            if re.fullmatch(r"[1-9]\d{0,2},\d{3}|.*[.,].*[.,].*", data):
                raise serializers.ValidationError(_("Write it with no thousands separator, such as 1500 or 1.50."))
            data = data.replace(",", ".")
        amount = super().to_internal_value(data)
        if not 0 < amount < math.inf:
            raise serializers.ValidationError(_("Give an amount above zero."))
        return amount


class Tokens(serializers.IntegerField):
    """Also with its thousands apart: "50.000" is never fifty."""

    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str) and re.fullmatch(r"\d{1,3}([.,\s]\d{3})+", data.strip()):
            data = re.sub(r"\D", "", data)
        return super().to_internal_value(data)


class CapInput(Input):
    max_cost_usd = Dollars(required=False, allow_null=True, help_text="Stop once this is spent. Needs known prices.")
    max_tokens = Tokens(min_value=1, max_value=2_000_000_000, required=False, allow_null=True)


CAP_FIELDS = ("maxCostUsd", "maxTokens")


def cap_of(run: Run) -> Json:
    """What a form that repeats the run begins with."""
    money = run.max_cost_usd and f"{run.max_cost_usd:.10f}".rstrip("0").rstrip(".")
    return {"maxCostUsd": money or "", "maxTokens": str(run.max_tokens or "")}


class RunInput(CapInput):
    agent_id = Text(100)
    confirm_cost = Confirmation()


class RunQuery(PageQuery):
    agent_id = Text(100, required=False)


class ResumeInput(Input):
    confirm_cost = Confirmation()


class UsageOutput(Output):
    calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    cached_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


class DeploymentOutput(Output):
    protocol = serializers.CharField()
    release = serializers.CharField(allow_null=True)


class RunOutput(Output):
    id = serializers.CharField()
    agent_id = serializers.CharField()
    name = serializers.CharField(allow_null=True)
    status = serializers.CharField()
    error_code = serializers.CharField(allow_null=True)
    error_message = serializers.CharField(allow_null=True)
    waiting_on_provider = serializers.BooleanField(source="is_waiting", help_text="No answer has come for a while.")
    can_resume = serializers.BooleanField()
    content_sha256 = serializers.CharField(source="stored.sha256", allow_null=True)
    total = serializers.IntegerField()
    done = serializers.IntegerField(source="summary.done")
    models = serializers.DictField(source="model_names", child=serializers.CharField())
    trial_model = serializers.BooleanField()
    deployment = DeploymentOutput(allow_null=True, help_text="The test deployment that wrote the replies, if one did.")
    prompt_version = serializers.CharField()
    usage = UsageOutput()
    usage_by_model = serializers.DictField(child=UsageOutput())
    cost_usd = serializers.FloatField(allow_null=True, help_text="Null when a model's price or usage is unknown.")
    max_cost_usd = serializers.FloatField(allow_null=True)
    max_tokens = serializers.IntegerField(allow_null=True)
    created_at = serializers.DateTimeField()
    completed_at = serializers.DateTimeField(allow_null=True)


class ItemOutput(Output):
    id = serializers.CharField()
    conversation_id = serializers.CharField(allow_null=True)
    error_code = serializers.CharField(allow_null=True)
    error_message = serializers.CharField(allow_null=True)
    erased = serializers.BooleanField()
