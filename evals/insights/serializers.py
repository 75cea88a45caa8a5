from rest_framework import serializers

from evals.cases.serializers import MAX_EXPECTATION, CaseOutput
from evals.runs.engine.serializers import Confirmation, UsageOutput
from evals.runs.evaluations.serializers import IntervalField
from raiz.web.paging import PageQuery
from raiz.web.serializers import Input, Output, Text

CASES_AT_ONCE = 10


class FindingCountOutput(Output):
    key = serializers.CharField()
    name = serializers.CharField()
    count = serializers.IntegerField()


class PlaceOutput(Output):
    key = serializers.CharField()
    name = serializers.CharField()
    state = serializers.ChoiceField(["failing", "flagged", "clear", "unvisited"])
    conversations = serializers.IntegerField(help_text="That passed through.")
    flagged = serializers.IntegerField(help_text="Those of them with a finding here.")
    flagged_interval = IntervalField()
    findings = FindingCountOutput(many=True)


class NodePlaceOutput(PlaceOutput):
    node_id = serializers.CharField(source="subject")


class EdgePlaceOutput(PlaceOutput):
    from_ = serializers.CharField(source="subject")
    to = serializers.CharField(source="target")


class MapOutput(Output):
    conversations = serializers.IntegerField()
    flagged = serializers.IntegerField(help_text="Conversations with a low score or a failed turn.")
    unplaced = serializers.IntegerField(help_text="Flagged conversations whose evidence is at no node.")
    unscored = serializers.IntegerField(help_text="Conversations that nothing is known about, good or bad.")
    without_steps = serializers.IntegerField(help_text="Conversations that name no node of this flow.")
    worst = serializers.CharField(source="worst.key", allow_null=True, help_text="The place to look at first.")
    nodes = NodePlaceOutput(many=True)
    edges = EdgePlaceOutput(many=True)
    tools = PlaceOutput(many=True)
    criteria = PlaceOutput(many=True)


class PlaceQuery(PageQuery):
    place = Text(300, help_text="A key from the map.")
    show = serializers.ChoiceField(["flagged", "all"], default="all")


class FaultOutput(Output):
    key = serializers.CharField()
    name = serializers.CharField()
    score = serializers.IntegerField(allow_null=True)
    reason = serializers.CharField(allow_null=True)
    message_ids = serializers.ListField(child=serializers.CharField())


class ExampleOutput(Output):
    result_id = serializers.CharField(source="result.id")
    conversation_id = serializers.CharField(source="result.conversation_id", allow_null=True)
    score = serializers.FloatField(source="result.score", allow_null=True)
    findings = FaultOutput(source="faults", many=True)


class ThemesInput(Input):
    confirm_cost = Confirmation()


class ThemeOutput(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    expectation = serializers.CharField()
    count = serializers.IntegerField()
    examples = ExampleOutput(many=True)


class GroupingOutput(Output):
    status = serializers.ChoiceField(["queued", "running", "completed", "failed"])
    error_code = serializers.CharField(allow_null=True)
    error_message = serializers.CharField(allow_null=True)
    model = serializers.CharField()
    usage = UsageOutput()
    weak = serializers.IntegerField(help_text="Conversations with a low score.")
    ungrouped = serializers.IntegerField(allow_null=True, help_text="Those of them that fit no theme.")
    themes = ThemeOutput(many=True)
    created_at = serializers.DateTimeField()


class ThemeCasesInput(Input):
    expectation = Text(MAX_EXPECTATION, required=False, help_text="In place of the theme's own.")
    count = serializers.IntegerField(min_value=1, max_value=50, default=CASES_AT_ONCE)


class ThemeCasesOutput(Output):
    created = serializers.IntegerField(help_text="How many of the cases are new.")
    cases = CaseOutput(many=True)
