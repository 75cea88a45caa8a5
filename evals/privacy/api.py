from django.utils.translation import gettext as _
from rest_framework import serializers

from evals.privacy import operations
from raiz.common.json import Json
from raiz.conversations.serializers import ConversationSummary
from raiz.web.api.routes import Route
from raiz.web.serializers import Input, Name, Output, Text


class PolicyFields(Input):
    mask_personal_data = serializers.BooleanField(required=False)
    retention_days = serializers.IntegerField(min_value=1, max_value=36_500, required=False, allow_null=True)


class PatientInput(Input):
    phone = Name(50, required=False)
    conversation_id = Text(100, required=False)

    def validate(self, fields: Json) -> Json:
        if ("phone" in fields) == ("conversation_id" in fields):
            raise serializers.ValidationError({"conversationId": _("Give either a phone or a conversationId.")})
        return fields


class PatientErasureInput(PatientInput):
    also = serializers.ListField(child=Text(100), max_length=10_000, required=False)


class PatientOutput(Output):
    conversations = ConversationSummary(many=True)
    message_count = serializers.IntegerField()
    case_count = serializers.IntegerField()
    kept_case_count = serializers.IntegerField()
    same_name = ConversationSummary(many=True, help_text="They have the patient's name, but no phone to confirm it.")


routes = [
    Route("privacy.get", "GET /privacy", operations.get_policy, PolicyFields),
    Route("privacy.update", "PATCH /privacy", operations.update_policy, PolicyFields, PolicyFields),
    # A POST, so that no proxy logs the phone.
    Route("privacy.findPatient", "POST /patients/find", operations.find_patient, PatientOutput, PatientInput),
    Route("privacy.erasePatient", "POST /patients/erase", operations.erase_patient, body=PatientErasureInput),
]
