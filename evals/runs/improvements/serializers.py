from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from evals.runs.costs.serializers import estimate_input
from evals.runs.engine.serializers import ItemOutput, RunInput, RunOutput
from evals.runs.improvements.evidence import CaseOutcome
from evals.runs.improvements.models import Conclusion, Improvement, Round
from evals.runs.improvements.writer import MOST_EDITS
from evals.runs.replays.serializers import MAX_CASES, AttemptOutput
from raiz.agents.serializers import ContentField
from raiz.web.serializers import Input, Name, Output, Text, Version


class ImprovementInput(RunInput):
    name = Name(required=False, allow_null=True)
    case_ids = serializers.ListField(child=Text(100), min_length=1, max_length=MAX_CASES, required=False)


ImprovementEstimateInput = estimate_input(ImprovementInput)


class ChosenEditsInput(Input):
    edits = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MOST_EDITS),
        min_length=1,
        max_length=MOST_EDITS,
        required=False,
        help_text="Their numbers. All of them by default.",
    )
    expected_version = Version()


class TriedEditOutput(Output):
    place = serializers.CharField(help_text="`instructions`, `skill:NAME` or `step:ID`.")
    old = serializers.CharField(help_text="Empty when it adds a line at the end.")
    new = serializers.CharField(help_text="Empty when it removes the passage.")
    why = serializers.CharField()


class OfferedEditOutput(TriedEditOutput):
    number = serializers.IntegerField()


class RoundOutput(Output):
    number = serializers.IntegerField()
    result = serializers.ChoiceField(Round.Result.values, allow_null=True)
    fixed = serializers.IntegerField()
    harmed = serializers.IntegerField(help_text="Cases that passed, and with these edits failed or had no verdict.")
    edits = TriedEditOutput(many=True)
    note = serializers.CharField()


class RoundAttemptOutput(AttemptOutput):
    round = serializers.IntegerField(help_text="0 is the draft with no edits.")


class ImprovementCaseOutput(ItemOutput):
    case_id = serializers.CharField()
    key = serializers.CharField(allow_null=True)
    name = serializers.CharField(allow_null=True)
    held_back = serializers.BooleanField()
    outcome = serializers.ChoiceField([outcome.value for outcome in CaseOutcome])
    attempts = RoundAttemptOutput(many=True)


class OutcomesOutput(Output):
    fixed = serializers.IntegerField()
    broken = serializers.IntegerField()
    failing = serializers.IntegerField()
    unstable = serializers.IntegerField()
    unknown = serializers.IntegerField()
    passing = serializers.IntegerField()


class ImprovementSummary(RunOutput):
    conclusion = serializers.ChoiceField([one.value for one in Conclusion], allow_null=True)
    searched = OutcomesOutput(source="summary.searched", help_text="The cases that wrote and chose the edits.")
    held_back = OutcomesOutput(source="summary.held_back")


class ImprovementOutput(ImprovementSummary):
    candidate = ContentField(allow_null=True, help_text="Null unless something was better with nothing broken.")
    edits = serializers.SerializerMethodField()
    rounds = RoundOutput(many=True)
    results = ImprovementCaseOutput(many=True, source="finished_cases")

    @extend_schema_field(OfferedEditOutput(many=True))
    def get_edits(self, run: Improvement) -> Any:
        return [{"number": number, **asdict(edit)} for number, edit in enumerate(run.edits, 1)]
