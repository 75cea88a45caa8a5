from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from evals.cases.models import CaseStatus
from evals.cases.serializers import CaseFields, Tags
from evals.gate.serializers import CoverageOutput
from evals.runs.replays.serializers import AgainInput
from evals.runs.replays.standing import Standing
from raiz.agents.content_input import ContentInput, refuse_repeats
from raiz.agents.serializers import PositionInput
from raiz.common.json import Json
from raiz.web.serializers import Input, Many, Name, Output, Text, Time

MAX_TESTS = 2000


class ZonedTime(Time):
    """Whoever types 09:00 means the clinic's clock, and taking that for UTC would test another hour or day."""

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.tzinfo is None:
            raise serializers.ValidationError(_("Give the time with its offset, such as 2027-03-03T09:00-05:00."))
        return super().enforce_timezone(value)


class TestInput(CaseFields):
    """A written case or a scenario, as a file has it."""

    status = serializers.ChoiceField(CaseStatus.values, default=CaseStatus.KEPT.value)
    now = ZonedTime(required=False, allow_null=True, help_text="What the agent is told, with its offset from UTC.")

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        fields["key"].required, fields["key"].allow_null = True, False
        return fields


class FilesInput(Input):
    candidate = ContentInput(required=False)
    tests = Many(TestInput, MAX_TESTS, required=False)

    def validate_tests(self, tests: list[Json]) -> list[Json]:
        refuse_repeats(test["key"] for test in tests)
        return tests


class SuiteInput(FilesInput):
    tags = Tags(help_text="Only the cases that have one of these.")


class SuiteReplayInput(SuiteInput, AgainInput):
    pass


class PushInput(FilesInput):
    name = Name(required=False)
    layout = serializers.DictField(child=PositionInput(), required=False)
    prune = serializers.BooleanField(default=False, help_text="Delete the written cases that `tests` lacks.")
    force = serializers.BooleanField(default=False, help_text="Replace changes that are waiting in the draft.")
    publish = serializers.BooleanField(default=False, help_text="Publish through the gate, and leave the draft alone.")
    eval_run_id = Text(100, required=False, allow_null=True)


class PushOutput(Output):
    version = serializers.IntegerField(help_text="The agent's.")
    draft_fields = serializers.ListField(child=serializers.CharField(), help_text="Where the draft differs from live.")
    added = serializers.ListField(child=serializers.CharField())
    updated = serializers.ListField(child=serializers.CharField())
    removed = serializers.ListField(child=serializers.CharField())
    warnings = serializers.DictField(child=serializers.CharField(), help_text="By place, such as `tests[2].nodeId`.")


class SkippedOutput(Output):
    name = serializers.CharField()
    reason = serializers.CharField(help_text="`tag`, or `replaced` when a test with other wording stands in for it.")
    standing = serializers.ChoiceField([one.value for one in Standing])


class SuiteOutput(CoverageOutput):
    names = serializers.DictField(child=serializers.CharField(), help_text="Each case's key or name, by its id.")
    unpushed_keys = serializers.ListField(child=serializers.CharField(), help_text="Tests that no kept case reads as.")
    skipped = SkippedOutput(many=True)
