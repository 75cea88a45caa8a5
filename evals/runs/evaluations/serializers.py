from typing import Any

from django.utils import translation
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from evals.cases.serializers import CaseFields, CheckFields
from evals.checks.scores import Health
from evals.runs.engine.serializers import ItemOutput, RunOutput
from evals.runs.evaluations.catalog import CRITERIA, name_of
from evals.runs.evaluations.checks import is_check
from evals.runs.evaluations.config_input import ConfigFields
from evals.runs.evaluations.models import EvaluationResult
from raiz.agents.content_input import ContentInput
from raiz.agents.serializers import ContentField
from raiz.common.json import Json
from raiz.conversations.models import CloseReason
from raiz.runtime.content import Content
from raiz.web.serializers import Output, Text


@extend_schema_field(ConfigFields)
class ConfigField(serializers.JSONField):
    """A config that is already in the API's form."""


class IntervalField(serializers.ListField):
    child = serializers.FloatField()

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, help_text="The low and high ends of the 95% interval.", **options)


class MetricsOutput(Output):
    scored = serializers.IntegerField()
    incidents = serializers.IntegerField(
        default=0, help_text="Conversations that failed a critical criterion or check."
    )
    resolvedUnmet = serializers.IntegerField(default=0, help_text="Those that closed as resolved and failed need_met.")
    handedOver = serializers.IntegerField(allow_null=True, help_text="Those handed over, however they then closed.")
    exercised = serializers.IntegerField(allow_null=True, help_text="Those that put the behaviour to the test.")
    resolutionRate = serializers.FloatField(allow_null=True)
    errorRate = serializers.FloatField(allow_null=True)
    resolutionRateInterval = IntervalField()
    errorRateInterval = IntervalField()
    meanLatencyMs = serializers.IntegerField(allow_null=True)


class CriterionOutput(Output):
    key = serializers.CharField()
    name = serializers.SerializerMethodField()
    type = serializers.CharField()
    critical = serializers.BooleanField(default=False)
    score = serializers.FloatField(allow_null=True)
    scoreInterval = IntervalField()
    judged = serializers.IntegerField()

    def get_name(self, criterion: Json) -> str:
        with translation.override("es"):  # The labels are part of the API's contract.
            return name_of(criterion, CRITERIA)


class CheckTallyOutput(Output):
    key = serializers.CharField()
    check = CheckFields()
    critical = serializers.BooleanField()
    judged = serializers.IntegerField(help_text="The conversations in which it held or was broken.")
    failed = serializers.IntegerField()
    errors_ = serializers.IntegerField(help_text="Those in which it could not be decided.")


class ReleaseOutput(Output):
    releases = serializers.ListField(child=serializers.CharField(), help_text="Empty for replies with no label.")
    done = serializers.IntegerField()
    scored = serializers.IntegerField()
    score = serializers.FloatField(allow_null=True)
    scoreInterval = IntervalField()
    incidents = serializers.IntegerField()
    errorRate = serializers.FloatField()


class EvaluationOutput(RunOutput):
    origin = serializers.CharField(source="kind")
    config = ConfigField()
    candidate = ContentField(allow_null=True)
    requested = serializers.IntegerField(source="config.count")
    score = serializers.FloatField(allow_null=True)
    score_interval = IntervalField(source="final_summary.scoreInterval")
    repeat_of_id = serializers.CharField(allow_null=True)
    health = serializers.ChoiceField([health.value for health in Health], allow_null=True)
    health_causes = serializers.ListField(
        child=serializers.CharField(), help_text="Each rule that keeps it from being healthy. The first one decides."
    )
    metrics = MetricsOutput(source="summary.metrics")
    closings = serializers.DictField(source="summary.closings", child=serializers.IntegerField())
    criteria = CriterionOutput(source="summary.criteria", many=True)
    releases = ReleaseOutput(source="summary.releases", many=True, default=list)
    checks = CheckTallyOutput(source="summary.checks", many=True, default=list)


class FindingOutput(Output):
    key = serializers.CharField()
    status = serializers.ChoiceField(["judged", "not_applicable", "error"])
    score = serializers.IntegerField(allow_null=True)
    reason = serializers.CharField(allow_null=True)
    evidence = serializers.ListField(child=serializers.CharField())


class CheckFindingOutput(Output):
    key = serializers.CharField()
    status = serializers.ChoiceField(["judged", "not_applicable", "error"])
    passed = serializers.SerializerMethodField()
    reason = serializers.CharField(allow_null=True)
    evidence = serializers.ListField(child=serializers.CharField())

    def get_passed(self, finding: Json) -> bool | None:
        return None if finding["score"] is None else bool(finding["score"])


class ScenarioOutput(Output):
    goal = serializers.CharField()
    facts = serializers.ListField(child=serializers.CharField())
    world = serializers.CharField(required=False, help_text="Only with simulated tools.")


class EvaluationResultOutput(ItemOutput):
    agent_version_ids = serializers.ListField(child=serializers.CharField())
    releases = serializers.ListField(child=serializers.CharField())
    personality = serializers.CharField(allow_null=True)
    scenario = ScenarioOutput(allow_null=True)
    close_reason = serializers.ChoiceField(CloseReason.values, allow_null=True)
    close_label = serializers.CharField(allow_null=True)
    score = serializers.FloatField(allow_null=True)
    incident = serializers.BooleanField(source="is_incident")
    failed_turn = serializers.BooleanField(source="has_failed_turn")
    exercised = serializers.BooleanField(allow_null=True, help_text="Whether it put the behaviour to the test.")
    exercised_reason = serializers.CharField(allow_null=True)
    criteria = FindingOutput(source="findings", many=True)
    checks = CheckFindingOutput(source="findings", many=True)

    def to_representation(self, result: EvaluationResult) -> Json:
        """Both lists are stored as one."""
        shown = super().to_representation(result)
        criteria = [one for one in shown["criteria"] if not is_check(one["key"])]
        return shown | {"criteria": criteria, "checks": [one for one in shown["checks"] if is_check(one["key"])]}


class SnapshotOutput(ContentInput):
    def to_representation(self, content: Content) -> Json:
        return content.fields()


class KeptResultInput(CaseFields):
    history = scenario = None  # type: ignore[assignment]
    result_id = Text(100, help_text="A finished conversation of a simulated evaluation.")
