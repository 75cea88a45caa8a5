from rest_framework import serializers

from evals.checks.scores import Health
from evals.monitors.models import DEFAULT_COUNT, SCORE, Every, MonitorOutcome
from evals.runs.engine.serializers import Confirmation
from evals.runs.evaluations.catalog import CRITERIA
from evals.runs.evaluations.checks import ListedCheck, checks_field
from evals.runs.evaluations.config_input import MAX_CHOSEN, MAX_COUNT, CriterionFields, keyed
from evals.runs.evaluations.serializers import IntervalField
from raiz.common.json import Json
from raiz.web.paging import PageQuery
from raiz.web.serializers import Input, Many, Name, Output, Text

MAX_NAME = 100


class MonitorChanges(Input):
    name = Name(MAX_NAME, min_length=3, required=False)
    count = serializers.IntegerField(min_value=1, max_value=MAX_COUNT["live"], required=False)
    email = serializers.BooleanField(required=False)
    paused = serializers.BooleanField(required=False)
    checks = checks_field(source="code_checks")


class MonitorInput(Input):
    agent_id = Text(100)
    confirm_cost = Confirmation()
    name = Name(MAX_NAME, min_length=3)
    every = serializers.ChoiceField(Every.values)
    count = serializers.IntegerField(
        min_value=1, max_value=MAX_COUNT["live"], default=DEFAULT_COUNT, help_text="The most conversations in a check."
    )
    criteria = Many(CriterionFields, MAX_CHOSEN, required=False, allow_empty=False)
    checks = checks_field()
    email = serializers.BooleanField(
        default=True, help_text="Whether alerts also go by email, if the server sends any."
    )

    def validate_criteria(self, chosen: list[Json]) -> list[Json]:
        return keyed(chosen, CRITERIA)


class MonitorQuery(PageQuery):
    agent_id = Text(100, required=False)


class MonitorOutput(Output):
    id = serializers.CharField()
    agent_id = serializers.CharField()
    name = serializers.CharField()
    every = serializers.ChoiceField(Every.values)
    count = serializers.IntegerField()
    criteria = CriterionFields(many=True)
    checks = ListedCheck(many=True, source="code_checks")
    email = serializers.BooleanField()
    paused = serializers.BooleanField()
    next_check_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


class ReadingOutput(Output):
    value = serializers.FloatField(allow_null=True)
    interval = IntervalField()
    count = serializers.IntegerField()


class DropOutput(Output):
    measure = serializers.CharField()
    name = serializers.CharField()
    before = serializers.FloatField()
    after = serializers.FloatField()


class BrokenCheckOutput(Output):
    key = serializers.CharField()
    name = serializers.CharField()
    failed = serializers.IntegerField(help_text="The conversations that broke it. Their results give the reasons.")


class CheckOutput(Output):
    id = serializers.CharField()
    evaluation_id = serializers.CharField(allow_null=True)
    starts_at = serializers.DateTimeField()
    ends_at = serializers.DateTimeField()
    outcome = serializers.ChoiceField(MonitorOutcome.values)
    error_code = serializers.CharField(allow_null=True)
    error_message = serializers.CharField(allow_null=True)
    score = ReadingOutput(allow_null=True)
    health = serializers.ChoiceField([health.value for health in Health], allow_null=True)
    incidents = serializers.IntegerField()
    critical_cause = serializers.CharField(allow_null=True, help_text="incidents, many_errors or very_low_score.")
    broken_checks = BrokenCheckOutput(many=True)
    drops = DropOutput(source="named_drops", many=True)
    email_failed = serializers.BooleanField()


class TrendQuery(Input):
    measure = Text(
        60,
        default=SCORE,
        help_text="global-score, resolution-rate, handoff-rate, error-rate, or a criterion's or check's key.",
    )


class PointOutput(ReadingOutput):
    check_id = serializers.CharField(source="check.id")
    at = serializers.DateTimeField(source="check.ends_at")
    dropped = serializers.BooleanField()


class PublishedOutput(Output):
    id = serializers.CharField()
    number = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class TrendOutput(Output):
    measure = serializers.CharField()
    name = serializers.CharField()
    points = PointOutput(many=True)
    versions = PublishedOutput(many=True)
