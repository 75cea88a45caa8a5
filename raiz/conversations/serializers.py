from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.serializers import ValidationError

from raiz.agents.content_input import refuse_repeats
from raiz.common.json import Json
from raiz.conversations.limits import MAX_MESSAGES
from raiz.conversations.models import CloseReason, ConversationStatus, MessageStatus, Origin, Role
from raiz.web.paging import PageQuery
from raiz.web.serializers import Input, Many, Output, Text, Time

MAX_TEXT = 100_000
A_WEEK_IN_MS = 7 * 24 * 3600 * 1000


class ToolCallFields(Input):
    name = Text(200)
    arguments = serializers.JSONField(default=dict)
    result = serializers.JSONField(required=False, allow_null=True)


class MessageInput(Input):
    role = serializers.ChoiceField(Role.values)
    text = Text(MAX_TEXT, allow_blank=True)
    sent_at = Time(required=False, allow_null=True)
    external_id = Text(200, required=False, allow_null=True)
    status = serializers.ChoiceField(MessageStatus.values, required=False)
    tool_calls = Many(ToolCallFields, 500, required=False)
    latency_ms = serializers.IntegerField(min_value=0, max_value=A_WEEK_IN_MS, required=False, allow_null=True)
    node_id = Text(64, required=False, allow_null=True)
    end_node_id = Text(64, required=False, allow_null=True)
    agent_version_id = Text(100, required=False, allow_null=True)
    release = Text(200, required=False, allow_null=True, help_text="Your own label for what was deployed.")

    def validate(self, message: Json) -> Json:
        if message.get("tool_calls") and message["role"] != Role.AGENT:
            raise ValidationError({"toolCalls": _("Only an agent's message can have tool calls.")})
        if not (message["text"] or message.get("tool_calls") or message.get("status") == MessageStatus.FAILED):
            raise ValidationError({"text": _("A message needs text, unless it has tool calls.")})
        return message


class ContactFields(Input):
    name = Text(200, required=False, allow_blank=True, allow_null=True)
    phone = Text(50, required=False, allow_blank=True, allow_null=True)


class CloseInput(Input):
    close_reason = serializers.ChoiceField(CloseReason.values, required=False, allow_null=True)
    close_label = Text(200, required=False, allow_null=True)


class ConversationFields(CloseInput):
    agent_id = Text(100)
    external_id = Text(200, required=False, allow_null=True)
    channel = Text(50, required=False)
    contact = ContactFields(required=False)
    status = serializers.ChoiceField(ConversationStatus.values, required=False)
    closed_at = Time(required=False, allow_null=True)
    escalated = serializers.BooleanField(required=False)
    handed_off = serializers.BooleanField(required=False)
    metadata = serializers.DictField(required=False)


class ConversationInput(ConversationFields):
    messages = Many(MessageInput, MAX_MESSAGES, required=False)

    def validate_messages(self, messages: list[Json]) -> list[Json]:
        refuse_repeats(message["external_id"] for message in messages if message.get("external_id"))
        return messages

    def validate(self, fields: Json) -> Json:
        if fields.get("status") != ConversationStatus.CLOSED and any(
            map(fields.get, ("close_reason", "close_label", "closed_at"))
        ):
            raise ValidationError({"status": _('A conversation that says how it closed needs "status": "closed".')})
        return fields


class ConversationQuery(PageQuery):
    agent_id = Text(100, required=False)
    status = serializers.ChoiceField(ConversationStatus.values, required=False)
    origin = serializers.ChoiceField(Origin.values, default=Origin.LIVE.value)
    close_reason = serializers.ChoiceField(CloseReason.values, required=False)
    external_id = Text(200, required=False)
    needs_team = serializers.BooleanField(required=False, help_text="Open, and waiting, escalated or handed over.")
    q = Text(200, required=False, allow_blank=True)


class ToolCallOutput(Output):
    name = serializers.CharField()
    arguments = serializers.JSONField()
    result = serializers.JSONField(allow_null=True)


class MessageOutput(MessageInput):
    id = serializers.CharField()
    tool_calls = ToolCallOutput(many=True)  # type: ignore[assignment]
    error_code = serializers.CharField(allow_null=True)
    undelivered = serializers.BooleanField(help_text="Raíz was to send it on WhatsApp, and it has not arrived.")
    author = serializers.CharField(allow_null=True, help_text="The member or API key that sent a team message.")
    created_at = serializers.DateTimeField()


class ConversationSummary(ConversationFields):
    id = serializers.CharField()
    origin = serializers.ChoiceField(Origin.values)
    message_count = serializers.IntegerField()
    last_message_at = serializers.DateTimeField(allow_null=True)
    waiting_since = serializers.DateTimeField(allow_null=True, help_text="Set while the contact waits for a person.")
    created_at = serializers.DateTimeField()


class ConversationOutput(ConversationSummary):
    messages = MessageOutput(many=True)
