from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from raiz.common.serializers import Input, Output, Text


class Confirmation(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if data is not True:
            raise serializers.ValidationError(_("Model calls cost money. Send true to confirm."))
        return True


class RunInput(Input):
    agent_id = Text(100)
    confirm_cost = Confirmation()


class UsageOutput(Output):
    calls = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    cached_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


class RunOutput(Output):
    id = serializers.CharField()
    agent_id = serializers.CharField()
    name = serializers.CharField(allow_null=True)
    status = serializers.CharField()
    error_code = serializers.CharField(allow_null=True)
    error_message = serializers.CharField(allow_null=True)
    content_sha256 = serializers.CharField(source="stored.sha256", allow_null=True)
    total = serializers.IntegerField()
    done = serializers.IntegerField(source="summary.done")
    models = serializers.DictField(source="model_names", child=serializers.CharField())
    trial_model = serializers.BooleanField()
    prompt_version = serializers.CharField()
    usage = UsageOutput()
    created_at = serializers.DateTimeField()
    completed_at = serializers.DateTimeField(allow_null=True)


class ItemOutput(Output):
    id = serializers.CharField()
    conversation_id = serializers.CharField(allow_null=True)
    error_code = serializers.CharField(allow_null=True)
    error_message = serializers.CharField(allow_null=True)
    erased = serializers.BooleanField()
