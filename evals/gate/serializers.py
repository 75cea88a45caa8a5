from rest_framework import serializers

from evals.runs.costs.serializers import estimate_input
from evals.runs.replays.serializers import CandidateInput
from evals.runs.replays.standing import NextStep, Selection, Standing
from raiz.web.serializers import Output


class MissingInput(CandidateInput):
    cases = serializers.ChoiceField([one.value for one in Selection], default=Selection.UNPASSED.value)


MissingEstimateInput = estimate_input(MissingInput)


class TallyOutput(Output):
    case_id = serializers.CharField()
    standing = serializers.ChoiceField([one.value for one in Standing])
    passes = serializers.IntegerField()
    failures = serializers.IntegerField()
    errors_ = serializers.IntegerField()
    passes_needed = serializers.IntegerField()
    run_id = serializers.CharField(allow_null=True, help_text="Of the newest failure, or else error.")


class ProofOutput(Output):
    model = serializers.CharField()
    trial_model = serializers.BooleanField()
    judges = serializers.ListField(child=serializers.CharField())
    cases = TallyOutput(many=True)
    set_aside = TallyOutput(many=True, help_text="Failed, and then reworded, dismissed or deleted.")


class CoverageOutput(ProofOutput):
    trial_model = serializers.BooleanField(source="is_trial")
    content_sha256 = serializers.CharField(source="content.sha256")
    standing = serializers.ChoiceField([one.value for one in Standing])
    next_step = serializers.ChoiceField([one.value for one in NextStep])
    earlier_model = serializers.CharField(allow_null=True, help_text="Where cases passed that have not on `model`.")
    kept = serializers.IntegerField()
    passed = serializers.IntegerField()
    missing_case_ids = serializers.ListField(child=serializers.CharField())
    failed_case_ids = serializers.ListField(child=serializers.CharField())
    passing_run_id = serializers.CharField(source="passing_run.id", allow_null=True)
    covered_by_passing_run = serializers.IntegerField()
    failed_runs = serializers.IntegerField()
