from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from raiz.web.serializers import Input, Name, Output, Text
from raiz.whatsapp.models import State

MAX_ANSWER = 20_000
MAX_HOLDING_MESSAGE = 1000
DIGITS = RegexValidator(r"\A[0-9]+\Z", gettext_lazy("Copy the id from Meta. It has only digits."))
TOKEN = RegexValidator(r"\A[!-~]+\Z", gettext_lazy("Copy it again from Meta. It has no spaces or accents."))


class ChannelChanges(Input):
    agent_id = Text(100, required=False)
    business_account_id = Name(30, validators=[DIGITS], required=False)
    access_token = Name(2000, validators=[TOKEN], required=False)
    app_secret = Name(200, validators=[TOKEN], required=False)
    agent_answers = serializers.BooleanField(required=False)
    holding_message = Text(MAX_HOLDING_MESSAGE, required=False, allow_blank=True, trim_whitespace=True)


class ChannelInput(Input):
    agent_id = Text(100)
    phone_number_id = Name(30, validators=[DIGITS])
    business_account_id = Name(30, validators=[DIGITS])
    access_token = Name(2000, validators=[TOKEN])
    app_secret = Name(200, validators=[TOKEN])
    agent_answers = serializers.BooleanField(default=True)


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


class HandedBackOutput(Output):
    count = serializers.IntegerField()
