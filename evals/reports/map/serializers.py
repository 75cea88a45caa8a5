from rest_framework import serializers

from evals.runs.evaluations.serializers import IntervalField
from raiz.web.paging import PageQuery
from raiz.web.serializers import Output, Text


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
