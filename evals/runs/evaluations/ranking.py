"""The finished conversations that a reader has filtered, worst first."""

from dataclasses import dataclass

from django.db.models import Q
from rest_framework import serializers

from evals.checks.scores import Finding
from evals.runs.evaluations.checks import is_check
from evals.runs.evaluations.measures import release_key
from evals.runs.evaluations.models import UNSCORED, Evaluation, EvaluationResult
from evals.runs.evaluations.operations.results import WORST_FIRST
from raiz.conversations.models import CloseReason
from raiz.web.serializers import Input, Text, validated

PAGE_SIZE = 25
# Filters that stand in place of a criterion. No criterion's key has a hyphen.
GROUPS = {
    "no-score": Q(rank=UNSCORED),
    "only-incidents": Q(is_incident=True),
    "not-exercised": Q(exercised=False),
    "with-errors": Q(has_failed_turn=True) | Q(close_reason=CloseReason.ERROR) | Q(close_reason=None),
}


class RankingQuery(Input):
    criterion = Text(60, required=False)
    personality = Text(60, required=False)
    closing = serializers.ChoiceField(CloseReason.values, required=False)
    release = Text(16, required=False)


@dataclass(frozen=True)
class Place:
    number: int
    page: int
    previous_id: str | None
    next_id: str | None


class Ranking:
    """Ordered in memory: a criterion's score is inside JSON, and an evaluation has at most 1,000 conversations."""

    def __init__(self, evaluation: Evaluation, query: object) -> None:
        self.filters = validated(RankingQuery, query)
        self._results = evaluation.finished_results.defer("progress")
        rows = self._results.order_by(*WORST_FIRST)
        if personality := self.filters.get("personality"):
            rows = rows.filter(personality=personality)
        if closing := self.filters.get("closing"):
            rows = rows.filter(close_reason=closing)
        if release := self.filters.get("release"):
            labelled = rows.values_list("id", "releases")
            rows = rows.filter(pk__in=[key for key, labels in labelled if release_key(labels) == release])
        self.criterion: str | None = self.filters.get("criterion")
        if self.criterion in GROUPS:
            rows, self.criterion = rows.filter(GROUPS[self.criterion]), None
        if self.criterion:
            scores = {
                result_id: UNSCORED if finding["score"] is None else finding["score"]
                for result_id, findings in rows.values_list("id", "findings")
                for finding in findings
                if finding["key"] == self.criterion and _is_listed(finding)
            }
            self.ids = sorted(scores, key=scores.__getitem__)
        else:
            self.ids = list(rows.values_list("id", flat=True))

    def results(self, ids: list[str]) -> list[EvaluationResult]:
        by_id = self._results.select_related("conversation").in_bulk(ids)
        return [by_id[result_id] for result_id in ids if result_id in by_id]

    def place_of(self, result_id: str) -> Place | None:
        if result_id not in self.ids:
            return None
        at, padded = self.ids.index(result_id), [None, *self.ids, None]
        return Place(at + 1, at // PAGE_SIZE + 1, padded[at], padded[at + 2])


def _is_listed(finding: Finding) -> bool:
    """A check that could not be decided is listed too, since its reason says how to mend it."""
    return finding["score"] is not None or (is_check(finding["key"]) and finding["status"] == "error")
