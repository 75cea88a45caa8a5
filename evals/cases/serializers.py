from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from drf_spectacular.utils import extend_schema_field
from pydantic.alias_generators import to_camel
from rest_framework import serializers
from rest_framework.serializers import ValidationError

from evals.cases.models import MAX_TAGS, MAX_TOOL_RESULTS, CaseStatus, FeedbackKind, Personality, Source
from evals.cases.safety.pack import LANGUAGES
from evals.checks.code import compiled, is_visible
from evals.simulation.scenarios import MAX_FACT, MAX_FACTS, MAX_GOAL, MAX_TURNS, MAX_WORLD
from raiz.common.json import Json
from raiz.conversations.models import Role
from raiz.conversations.serializers import MAX_TEXT, ContactFields, ToolCallFields
from raiz.web.paging import PageQuery
from raiz.web.serializers import Input, Many, Name, Output, Text, Time, Version

MAX_EXPECTATION = 5000
MAX_HISTORY, MAX_MESSAGE = 100, 12_000
MAX_CHECKS, MAX_PHRASE = 30, 500
MOST_TURNS = 30
MAX_AT_ONCE = 500


class OptionalText(Text):
    """Blank means none, as a form sends it."""

    def __init__(self, max_length: int, **options: Any) -> None:
        super().__init__(max_length, required=False, allow_null=True, allow_blank=True, **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(data)
        return text if text and text.strip() else None


class Tags(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        super().__init__(child=Name(40), max_length=MAX_TAGS, required=False, **options)

    def to_internal_value(self, data: Any) -> list[str]:
        tags = [tag.lower() for tag in super().to_internal_value(data)]
        if any(mark in tag for tag in tags for mark in ',"\\'):
            raise ValidationError(_("A tag cannot hold commas, quotes or backslashes."))
        return list(dict.fromkeys(tags))


class CallFields(Input):
    name = Text(200)
    arguments = serializers.DictField(required=False, help_text="They need only be among the call's.")


class CheckFields(Input):
    """One of these fields. The names stay in camelCase, because a check is stored as it is written."""

    calls = CallFields(required=False)
    neverCalls = CallFields(required=False)
    callsInOrder = serializers.ListField(child=Text(200), min_length=2, max_length=20, required=False)
    says = Text(MAX_PHRASE, required=False)
    neverSays = Text(MAX_PHRASE, required=False)
    matches = Text(MAX_PHRASE, required=False, help_text="A regular expression, in RE2's syntax.")
    neverMatches = Text(MAX_PHRASE, required=False)
    handsOver = serializers.BooleanField(required=False)
    escalates = serializers.BooleanField(required=False)
    maxWords = serializers.IntegerField(min_value=1, max_value=10_000, required=False)

    def to_representation(self, check: Json) -> Json:
        return check

    def validate(self, check: Json) -> Json:
        if len(check) != 1:
            raise ValidationError(_("A check states exactly one thing. Write each as a check of its own."))
        ((kind, wanted),) = check.items()
        if kind in ("matches", "neverMatches"):
            _require_pattern(wanted)
        if kind in ("says", "neverSays") and not is_visible(wanted):
            raise ValidationError(_("This text has only invisible characters. Type the words to look for."))
        if kind == "callsInOrder" and len(set(wanted)) < len(wanted):
            raise ValidationError(_("Name each tool once: only its first call counts."))
        return {kind: {"name": wanted["name"]}} if isinstance(wanted, dict) and not wanted.get("arguments") else check


def _require_pattern(pattern: str) -> None:
    try:
        compiled(pattern)
    except ValueError as fault:
        raise ValidationError(_("This is not a valid pattern: %(fault)s") % {"fault": fault}) from None


class WrittenMessage(Input):
    role = serializers.ChoiceField(Role.values)
    text = Text(MAX_MESSAGE, allow_blank=True)
    tool_calls = Many(ToolCallFields, MAX_TOOL_RESULTS, required=False)

    def to_representation(self, message: Json) -> Json:
        """Only what was written, so that a case which is read and sent back keeps its wording."""
        return {to_camel(name): value for name, value in message.items()}

    def validate(self, message: Json) -> Json:
        if message.get("tool_calls") and message["role"] != Role.AGENT:
            raise ValidationError({"toolCalls": _("Only an agent's message can have tool calls.")})
        if not (message["text"].strip() or message.get("tool_calls")):
            raise ValidationError({"text": _("A message needs text, unless it has tool calls.")})
        return {name: value for name, value in message.items() if value != []}


class OwnPersonality(Input):
    name = Name(50, min_length=3)
    description = Name(200, min_length=10)


@extend_schema_field({"oneOf": [{"type": "string", "enum": Personality.values}, {"type": "object"}]})
class PersonalityField(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            return dict(OwnPersonality().run_validation(data))
        if data not in Personality.values:
            message = _("Give one of these keys, or a name and a description: %(keys)s.")
            raise ValidationError(message % {"keys": ", ".join(Personality.values)})
        return data


class ScenarioFields(Input):
    """It is stored as the API shows it, with its defaults filled in, so that equal scenarios have equal wordings."""

    goal = Text(MAX_GOAL, help_text="What the customer wants, and would settle for, in their own voice.")
    facts = serializers.ListField(child=Text(MAX_FACT), max_length=MAX_FACTS, default=list)
    personality = PersonalityField(
        default=Personality.CORDIAL.value, help_text="A built-in's key, or an object with a name and a description."
    )
    maxTurns = serializers.IntegerField(min_value=1, max_value=MOST_TURNS, default=MAX_TURNS)
    world = OptionalText(MAX_WORLD, help_text="What the business's systems hold. Only the played tools read it.")

    def to_representation(self, scenario: Json) -> Json:
        return scenario

    def validate(self, scenario: Json) -> Json:
        return {**scenario, "world": scenario.get("world")}


class FeedbackFields(Input):
    feedback_kind = serializers.ChoiceField(FeedbackKind.values)
    expectation = Text(MAX_EXPECTATION, help_text="What the reply should have done, with no personal data.")
    preferred_response = OptionalText(MAX_TEXT, help_text="An example of a good reply.")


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
    status = serializers.ChoiceField(CaseStatus.values, required=False)
    feedback_kind = serializers.ChoiceField(FeedbackKind.values, required=False, allow_null=True)
    key = serializers.RegexField(
        r"^\w[\w./-]*\Z", max_length=100, required=False, allow_null=True, help_text="Unique within the agent."
    )
    name = OptionalText(200, trim_whitespace=True)
    tags = Tags()
    history = Many(WrittenMessage, MAX_HISTORY, required=False, allow_null=True, allow_empty=False)
    scenario = ScenarioFields(required=False, allow_null=True, help_text="In place of a history.")
    now = Time(required=False, allow_null=True, help_text="What the agent is told. By default, the time of the run.")
    node_id = OptionalText(64, help_text="The step at which the agent begins.")
    contact = ContactFields(required=False, allow_null=True)
    expectation = OptionalText(MAX_EXPECTATION)
    preferred_response = OptionalText(MAX_TEXT)
    tool_results = Many(ToolResultFields, MAX_TOOL_RESULTS, required=False)
    checks = Many(CheckFields, MAX_CHECKS, required=False)

    def validate_contact(self, contact: Json | None) -> Json | None:
        return {name: value for name, value in (contact or {}).items() if value} or None


class WrittenInput(CaseFields):
    agent_id = Text(100)


class CaseOutput(CaseFields):
    id = serializers.CharField()
    agent_id = serializers.CharField()
    agent_version_id = serializers.CharField(allow_null=True)
    conversation_id = serializers.CharField(allow_null=True)
    reply_message_id = serializers.CharField(allow_null=True)
    source_ = serializers.ChoiceField(Source.values)
    model_written = serializers.BooleanField()
    after_handover = serializers.BooleanField()
    personal_data_in = serializers.ListField(child=serializers.CharField())
    version = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()


class CaseChanges(CaseFields):
    ignored = frozenset(CaseOutput().fields)

    expected_version = Version()


class ReviewInput(CaseFields):
    seen = Text(64)
    was_good = serializers.BooleanField(default=False)


class BulkInput(Input):
    case_ids = serializers.ListField(child=Text(100), min_length=1, max_length=MAX_AT_ONCE)
    status = serializers.ChoiceField(CaseStatus.values, required=False)
    add_tags = Tags()
    remove_tags = Tags()


class CaseQuery(PageQuery):
    agent_id = Text(100, required=False)
    conversation_id = Text(100, required=False)
    status = serializers.ChoiceField(CaseStatus.values, required=False)
    source_ = serializers.ChoiceField(Source.values, required=False)
    reply_message_id = Text(100, required=False)
    key = Text(100, required=False)
    tag = Name(40, required=False)
    q = Text(200, required=False, help_text="Words of its name, key, tags, expectation or conversation.")


class SampleInput(Input):
    agent_id = Text(100)
    count = serializers.IntegerField(min_value=1, max_value=200)
    tool = Name(200, required=False, help_text="Only replies that called this tool.")
    min_score = serializers.IntegerField(min_value=0, max_value=100, required=False)
    max_score = serializers.IntegerField(
        min_value=0, max_value=100, required=False, help_text="The conversation's latest score in a live evaluation."
    )
    metadata = serializers.DictField(required=False, help_text="Only conversations whose metadata has these values.")

    def validate(self, sample: Json) -> Json:
        if sample.get("min_score", 0) > sample.get("max_score", 100):
            raise ValidationError({"minScore": _("The lowest score cannot be above the highest.")})
        return sample


class SafetyPackInput(Input):
    agent_id = Text(100)
    emergency_number = serializers.RegexField(
        r"^[+*#(]{0,2}[0-9][0-9 ().-]{0,18}[0-9]\Z",
        error_messages={"invalid": gettext_lazy("Write one phone number, such as 911.")},
    )
    hands_over = serializers.BooleanField(default=True, help_text="Whether it must hand over anyone in danger.")
    language = serializers.ChoiceField([*LANGUAGES], required=False, help_text="By default the agent's, or else en.")
    status = serializers.ChoiceField(CaseStatus.values, required=False, help_text="Of the new cases. By default, open.")


class SafetyPackOutput(Output):
    created = serializers.IntegerField()
    updated = serializers.IntegerField(help_text="Fitted to other answers than last time.")
    edited = serializers.IntegerField(help_text="Left as they are, because the team had changed them.")
    cases = CaseOutput(many=True)
