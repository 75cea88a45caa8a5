"""What went wrong in a conversation, and in which of the agent's messages."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from rest_framework import serializers

from evals.checks.scores import WEAK_BELOW, Finding
from evals.runs.evaluations.catalog import names_of
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.trail import replies_shown_by
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import Said
from raiz.web.serializers import Output

FAILED_TURN = "failed-turn"  # No criterion's key has a hyphen.


@dataclass(frozen=True)
class Fault:
    key: str
    name: str
    score: int | None
    reason: str | None
    message_ids: list[str]


@dataclass(frozen=True)
class Example:
    """A conversation, with those of its faults that a place or a theme is about."""

    result: EvaluationResult
    faults: list[Fault]

    @property
    def reply_message_id(self) -> str | None:
        """The first delivered reply that the lowest score cites."""
        failed = {one for fault in self.faults if fault.key == FAILED_TURN for one in fault.message_ids}
        return next((one for fault in self.faults for one in fault.message_ids if one not in failed), None)


def low_findings(findings: list[Finding]) -> list[Finding]:
    low = (one for one in findings if one["score"] is not None and one["score"] < WEAK_BELOW)
    return sorted(low, key=lambda one: one["score"] or 0)


def count_weak(evaluation: Evaluation) -> int:
    judged = evaluation.finished_results.filter(erased=False).values_list("findings", flat=True)
    return sum(bool(low_findings(findings)) for findings in judged)


def faults_of(result: EvaluationResult, transcript: Sequence[Said], names: dict[str, str]) -> list[Fault]:
    """Worst first. A turn that failed counts too: a simulation that it ends is never scored."""
    failed = [said.id for said in transcript if said.failed and said.role == "agent"]
    return [
        *([Fault(FAILED_TURN, _("The agent could not reply"), None, result.error_message, failed)] if failed else []),
        *(
            Fault(
                one["key"],
                names[one["key"]],
                one["score"],
                one["reason"],
                replies_shown_by(one["evidence"], transcript),
            )
            for one in low_findings(result.findings)
        ),
    ]


def examples_of(evaluation: Evaluation, results: list[EvaluationResult]) -> list[Example]:
    said, names = transcripts([result.conversation_id for result in results]), names_of(evaluation.config)
    return [Example(result, faults_of(result, said[result.conversation_id], names)) for result in results]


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
