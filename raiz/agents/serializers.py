from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from raiz.agents.content_input import ContentInput
from raiz.agents.models import Agent, Draft, DraftEdit
from raiz.agents.problems import draft_problems
from raiz.common.json import Json
from raiz.runtime.content import MAX_INSTRUCTIONS, Content
from raiz.web.serializers import Input, Name, Output, Text, Version

FARTHEST = 1_000_000
TOOLS = "integrationSkills"


class PositionInput(Input):
    x = serializers.FloatField(min_value=-FARTHEST, max_value=FARTHEST)
    y = serializers.FloatField(min_value=-FARTHEST, max_value=FARTHEST)

    def validate(self, position: Json) -> Json:
        if not all(abs(coordinate) <= FARTHEST for coordinate in position.values()):  # "nan" passes the limits above.
            self.fields["x"].fail("invalid")
        return position


class SettingsInput(Input):
    evalGate = serializers.BooleanField(required=False)
    evalGateStrict = serializers.BooleanField(required=False)


class AgentFields(ContentInput):
    name = Name(required=False)
    layout = serializers.DictField(child=PositionInput(), required=False)
    settings = SettingsInput(required=False)


class AgentInput(AgentFields):
    name = Name()
    instructions = Text(MAX_INSTRUCTIONS)


class GateInput(Input):
    """What takes a change through the gate."""

    eval_run_id = Text(100, required=False, allow_null=True)
    override_reason = Text(500, min_length=10, trim_whitespace=True, required=False, allow_null=True)

    def validate(self, fields: Json) -> Json:
        if fields.get("eval_run_id") and fields.get("override_reason"):
            raise serializers.ValidationError({"overrideReason": _("Cite a run or give a reason, but not both.")})
        checked: Json = super().validate(fields)
        return checked


class AgentChanges(GateInput, AgentFields):
    ignored = frozenset({"id", "version", "agentVersionId", "contentSha256", "createdAt", "updatedAt"})

    expected_version = Version()


class DraftChanges(ContentInput):
    expected_version = Version()
    expected_agent_version = Version()


class TabInput(Input):
    tab = Text(40)
    stamp = Text(100, allow_blank=True)


class CanvasSaveInput(TabInput):
    number = serializers.IntegerField(min_value=1, max_value=2**31 - 1)
    fields_ = serializers.DictField()
    keeping = serializers.ChoiceField(["", "draft", "live"], default="")
    overwrites = serializers.BooleanField(default=False)


class PublishInput(GateInput):
    expected_version = Version()
    expected_draft_version = Version()


@extend_schema_field(ContentInput)
class ContentField(serializers.JSONField):
    """Content fields that are already in the API's form."""

    def to_representation(self, fields: Any) -> Any:
        # Tools that were stored earlier spell out a default which must not be handed back as a choice.
        tools = Content(instructions="").replacing({TOOLS: fields.get(TOOLS, [])}).fields()[TOOLS]
        return fields | {TOOLS: tools} if tools else fields


class AgentOutput(AgentFields):
    id = serializers.CharField()
    version = serializers.IntegerField()
    agent_version_id = serializers.CharField()
    content_sha256 = serializers.CharField()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    def to_representation(self, agent: Agent) -> Json:
        time = self.fields["createdAt"].to_representation
        return {
            "id": agent.id,
            "name": agent.name,
            **agent.content.fields(),
            "layout": agent.layout,
            "settings": agent.settings,
            "version": agent.version,
            "agentVersionId": agent.live_id,
            "contentSha256": agent.live.stored.sha256,
            "createdAt": time(agent.created_at),
            "updatedAt": time(agent.updated_at),
        }


class VersionOutput(Output):
    id = serializers.CharField()
    number = serializers.IntegerField()
    content_sha256 = serializers.CharField(source="stored.sha256")
    content = ContentField(source="stored.content.fields")
    eval_run_id = serializers.CharField(allow_null=True)
    tested = serializers.BooleanField(source="is_tested", help_text="It cites a run, and every kept case had passed.")
    override_reason = serializers.CharField(allow_null=True)
    unpassed_case_ids = serializers.ListField(child=serializers.CharField(), allow_null=True)
    created_by = serializers.CharField()
    created_at = serializers.DateTimeField()


class DraftEditOutput(Output):
    id = serializers.CharField()
    action = serializers.ChoiceField(DraftEdit.Action.values)
    changed = serializers.SerializerMethodField(help_text="The fields of the content that it changed.")
    created_by = serializers.CharField()
    created_at = serializers.DateTimeField()

    def get_changed(self, edit: DraftEdit) -> list[str]:
        return sorted({"flow" if field in ("nodes", "edges") else field for field, _ in edit.titles.values()})


class BringBackInput(Input):
    expected_version = Version()


class SettingChangeOutput(Output):
    setting = serializers.CharField()
    value = serializers.JSONField()
    created_by = serializers.CharField()
    created_at = serializers.DateTimeField()


class ProblemOutput(Output):
    node_id = serializers.CharField(allow_null=True)
    message = serializers.CharField()
    tool = serializers.CharField(allow_null=True)
    blocks_publishing = serializers.BooleanField()


class DraftOutput(Output):
    candidate = ContentField()
    content_sha256 = serializers.CharField(source="content.sha256")
    version = serializers.IntegerField()
    conflicts = serializers.ListField(child=serializers.CharField())
    problems = serializers.SerializerMethodField()

    @extend_schema_field(ProblemOutput(many=True))
    def get_problems(self, draft: Draft) -> Any:
        return ProblemOutput(draft_problems(draft.agent), many=True).data
