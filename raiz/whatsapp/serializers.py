from rest_framework import serializers

from raiz.web.serializers import Input, Output, Text
from raiz.whatsapp.models import State

MAX_ANSWER = 20_000


class AnswerInput(Input):
    text = Text(MAX_ANSWER)
    external_id = Text(200, required=False, allow_null=True)


class DeliveryOutput(Output):
    message_id = serializers.CharField()
    status = serializers.ChoiceField(State.values)
    error_code = serializers.CharField(allow_null=True)
    error = serializers.CharField(allow_null=True)
    parts = serializers.IntegerField()
    parts_sent = serializers.IntegerField()


class StandingOutput(Output):
    conversation_id = serializers.CharField(source="conversation.id")
    handed_off = serializers.BooleanField(source="conversation.handed_off")
    escalated = serializers.BooleanField(source="conversation.escalated")
    is_history = serializers.BooleanField()
    window_ends_at = serializers.DateTimeField(allow_null=True)
    can_answer = serializers.BooleanField()
    continued_in = serializers.CharField(allow_null=True)
    deliveries = DeliveryOutput(many=True)
