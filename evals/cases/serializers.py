from rest_framework import serializers

from evals.cases.models import FeedbackKind, Source, Status
from raiz.conversations.serializers import MAX_TEXT
from raiz.web.paging import PageQuery
from raiz.web.serializers import Input, Many, Text, Version

MAX_EXPECTATION = 5000


class FeedbackFields(Input):
    feedback_kind = serializers.ChoiceField(FeedbackKind.values)
    expectation = Text(MAX_EXPECTATION, help_text="What the reply should have done, with no personal data.")
    preferred_response = Text(
        MAX_TEXT, required=False, allow_null=True, allow_blank=True, help_text="An example of a good reply."
    )


class FeedbackInput(FeedbackFields):
    conversation_id = Text(100, help_text="The conversation that holds the reply.")
    reply_message_id = Text(100, help_text="Any message of the agent's reply.")


class FeedbackChanges(FeedbackFields):
    expected_version = Version()


class ToolResultFields(Input):
    name = Text(200)
    arguments = serializers.DictField(default=dict)
    result = serializers.JSONField(allow_null=True)


class ToolResultText(ToolResultFields):
    result = Text(MAX_TEXT)  # type: ignore[assignment]


class CaseFields(Input):
    status = serializers.ChoiceField(Status.values, required=False)
    feedback_kind = serializers.ChoiceField(FeedbackKind.values, required=False, allow_null=True)
    expectation = Text(MAX_EXPECTATION, required=False, allow_null=True, allow_blank=True)
    preferred_response = Text(MAX_TEXT, required=False, allow_null=True, allow_blank=True)
    tool_results = Many(ToolResultFields, 50, required=False)


class CaseOutput(CaseFields):
    id = serializers.CharField()
    agent_id = serializers.CharField()
    agent_version_id = serializers.CharField(allow_null=True)
    conversation_id = serializers.CharField()
    reply_message_id = serializers.CharField()
    source_ = serializers.ChoiceField(Source.values)
    after_handover = serializers.BooleanField()
    personal_data_in = serializers.ListField(child=serializers.CharField())
    version = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()


class CaseChanges(CaseFields):
    ignored = frozenset(CaseOutput().fields)

    expected_version = Version()


class ReviewInput(CaseChanges):
    was_good = serializers.BooleanField(default=False)


class CaseQuery(PageQuery):
    agent_id = Text(100, required=False)
    conversation_id = Text(100, required=False)
    status = serializers.ChoiceField(Status.values, required=False)
    source_ = serializers.ChoiceField(Source.values, required=False)
    reply_message_id = Text(100, required=False)


class SampleInput(Input):
    agent_id = Text(100)
    count = serializers.IntegerField(min_value=1, max_value=200)
