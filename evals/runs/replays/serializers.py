from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.serializers import ValidationError

from evals.cases.serializers import CheckFields, ScenarioFields
from evals.runs.costs.serializers import estimate_input
from evals.runs.engine.models import RunStatus
from evals.runs.engine.serializers import CapInput, Confirmation, ItemOutput, RunInput, RunOutput, RunQuery
from evals.runs.replays.models import Replay, Verdict
from raiz.agents.content_input import ContentInput
from raiz.agents.serializers import ContentField
from raiz.common.json import Json
from raiz.conversations.models import CloseReason
from raiz.conversations.serializers import ToolCallOutput
from raiz.web.serializers import Name, Output, Text

MAX_CASES = 50
MAX_REPEATS = 5


class AgainInput(CapInput):
    confirm_cost = Confirmation()
    repeats = serializers.IntegerField(min_value=1, max_value=MAX_REPEATS, default=1)


class CandidateInput(RunInput, AgainInput):
    candidate = ContentInput(required=False)


class ReplayInput(CandidateInput):
    name = Name(required=False, allow_null=True)
    case_ids = serializers.ListField(child=Text(100), min_length=1, max_length=MAX_CASES, required=False)
    feedback_case_id = Text(100, required=False)

    def validate(self, fields: Json) -> Json:
        if "feedback_case_id" in fields and ("candidate" in fields or "case_ids" in fields):
            message = _("A proposal writes its own candidate and picks its cases. Leave out candidate and caseIds.")
            raise ValidationError({"feedbackCaseId": message})
        return fields


ReplayEstimateInput = estimate_input(ReplayInput)


class ReplayQuery(RunQuery):
    contentSha256 = Text(64, source="stored__sha256", required=False)


class ReplayedCallOutput(ToolCallOutput):
    match = serializers.ChoiceField(["case", "exact", "similar", "simulated", "none"], allow_null=True)


class ReplayedMessageOutput(Output):
    role = serializers.CharField()
    text = serializers.CharField()
    tool_calls = ReplayedCallOutput(many=True)
    latency_ms = serializers.IntegerField(allow_null=True)
    node_id = serializers.CharField(allow_null=True)
    failed = serializers.BooleanField()


class CheckResultOutput(Output):
    check = CheckFields()
    passed = serializers.BooleanField(allow_null=True)
    reason = serializers.CharField()


class AttemptOutput(Output):
    verdict = serializers.ChoiceField(Verdict.values)
    error_code = serializers.CharField(allow_null=True)
    reply = serializers.CharField(allow_null=True)
    reasons = serializers.ListField(child=serializers.CharField(), default=list)


class ReplayResultOutput(ItemOutput):
    case_id = serializers.CharField()
    key = serializers.CharField(allow_null=True)
    name = serializers.CharField(allow_null=True)
    verdict = serializers.ChoiceField(Verdict.values)
    expectation = serializers.CharField(allow_null=True)
    preferred_response = serializers.CharField(allow_null=True)
    reply = serializers.CharField(allow_null=True)
    escalated = serializers.BooleanField()
    handed_off = serializers.BooleanField()
    tool_calls = ReplayedCallOutput(many=True)
    scenario = ScenarioFields(allow_null=True)
    transcript = ReplayedMessageOutput(many=True, allow_null=True, help_text="A scenario's whole conversation.")
    close_reason = serializers.ChoiceField(CloseReason.values, allow_null=True)
    checks = CheckResultOutput(many=True, source="check_results")
    reasons = serializers.ListField(child=serializers.CharField())
    unstable = serializers.BooleanField()
    attempts = AttemptOutput(many=True)


class ProposalOutput(Output):
    appliesWhen = serializers.CharField()
    guidance = serializers.CharField()
    exceptions = serializers.CharField()


class ReplaySummary(RunOutput):
    status = serializers.SerializerMethodField()  # type: ignore[assignment]
    case_ids = serializers.ListField(child=serializers.CharField())
    passed = serializers.IntegerField(source="summary.passed")
    failed = serializers.IntegerField(source="summary.failed")
    errors_ = serializers.IntegerField(source="summary.errors")
    repeats = serializers.IntegerField()
    unstable = serializers.IntegerField(source="summary.unstable", default=0)
    candidate = ContentField()
    feedback_case_id = serializers.CharField(allow_null=True)
    proposal = ProposalOutput(allow_null=True)
    proposed_instructions = serializers.CharField(allow_null=True)

    def get_status(self, run: Replay) -> str:
        """Existing clients know no `cancelled`, so that is `failed` with the code CANCELLED."""
        return RunStatus.FAILED if run.status == RunStatus.CANCELLED else run.status


class ReplayOutput(ReplaySummary):
    results = ReplayResultOutput(many=True, source="finished_results")
