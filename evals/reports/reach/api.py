from rest_framework import serializers

from evals.reports.reach.operations import get_reach
from raiz.web.api.routes import Route
from raiz.web.serializers import Output


class PlaceReachOutput(Output):
    key = serializers.CharField()
    name = serializers.CharField()
    reached = serializers.BooleanField(source="is_reached")
    replayed = serializers.IntegerField(help_text="Kept cases whose latest attempt reached it.")
    stated = serializers.IntegerField(help_text="Kept cases with no attempt yet that state that they reach it.")


class NodeReachOutput(PlaceReachOutput):
    node_id = serializers.CharField(source="subject")


class EdgeReachOutput(PlaceReachOutput):
    from_ = serializers.CharField(source="subject")
    to = serializers.CharField(source="target")


class FlowReachOutput(Output):
    cases = serializers.IntegerField(help_text="The kept cases.")
    replayed = serializers.IntegerField(help_text="Those of them that have an attempt as they now read.")
    unreached = serializers.IntegerField(help_text="The nodes, connections and tools that none reaches.")
    nodes = NodeReachOutput(many=True)
    edges = EdgeReachOutput(many=True)
    tools = PlaceReachOutput(many=True)


routes = [Route("agents.reach", "GET /agents/{id}/reach", get_reach, FlowReachOutput)]
