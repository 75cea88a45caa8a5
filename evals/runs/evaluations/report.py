"""An evaluation's figures and findings, named in the reader's language."""

from dataclasses import dataclass
from functools import cached_property

from evals.checks.scores import HEALTHY_FROM, NEED_MET, fails
from evals.runs.evaluations.catalog import (
    CRITERIA,
    HEALTH_CAUSES,
    PERSONALITIES,
    WINDOW_NAMES,
    BuiltIn,
    critical_keys,
    name_of,
)
from evals.runs.evaluations.checks import check_names
from evals.runs.evaluations.live import count_open_failures, count_open_hand_overs
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from raiz.common.json import Json
from raiz.conversations.models import CloseReason


@dataclass(frozen=True)
class ClosingShare:
    reason: CloseReason
    count: int
    start: float  # Along the bar, from 0 to 100.
    width: float


@dataclass(frozen=True)
class Row:
    result: EvaluationResult
    personality: str | None
    findings: list[Json]
    focus: Json | None  # The criterion that the list is filtered by, else the gravest, if any is weak.

    @property
    def broke_a_check(self) -> bool:
        return any("check" in finding and fails(finding["score"]) for finding in self.findings)


class Report:
    closing_choices = CloseReason.choices

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.window = WINDOW_NAMES.get(evaluation.config.get("window"))

    @cached_property
    def criteria(self) -> dict[str, Json]:
        return _described(self.evaluation.summary["criteria"], CRITERIA)

    @cached_property
    def checks(self) -> dict[str, Json]:
        names = check_names(self.evaluation.config.get("checks", []))
        tallies = self.evaluation.summary.get("checks", [])
        return {one["key"]: one | {"name": names[one["key"]], "type": "boolean"} for one in tallies}

    @cached_property
    def personalities(self) -> dict[str, Json]:
        return _described(self.evaluation.config.get("personalities", []), PERSONALITIES)

    @property
    def unscored(self) -> int:
        return int(self.evaluation.summary["done"] - self.evaluation.summary["metrics"]["scored"])

    @property
    def cause(self) -> str:
        """Why it is not healthy."""
        return next((str(HEALTH_CAUSES[cause]) for cause in self.evaluation.health_causes), "")

    @property
    def need_met(self) -> Json | None:
        criterion = self.criteria.get(NEED_MET)
        return criterion if criterion and criterion["judged"] else None

    @cached_property
    def failed_critical(self) -> set[str]:
        """The criteria behind its incidents, which must not look good for their average."""
        incidents = self.evaluation.finished_results.filter(is_incident=True).values_list("findings", flat=True)
        failed = {finding["key"] for findings in incidents for finding in findings if fails(finding["score"])}
        return failed & critical_keys(self.evaluation.config)

    @property
    def open_failures(self) -> int:
        return count_open_failures(self.evaluation.agent) if self.evaluation.kind == "live" else 0

    @property
    def open_hand_overs(self) -> int:
        return count_open_hand_overs(self.evaluation.agent) if self.evaluation.kind == "live" else 0

    @cached_property
    def closings(self) -> list[ClosingShare]:
        summary, closings, start = self.evaluation.summary, [], 0.0
        for reason in CloseReason:
            if count := summary["closings"][reason]:
                closings.append(ClosingShare(reason, count, start, 100 * count / summary["done"]))
                start += closings[-1].width
        return closings

    def row(self, result: EvaluationResult, criterion: str | None = None) -> Row:
        described = self.criteria | self.checks
        findings = [described[finding["key"]] | finding for finding in result.findings]
        if criterion:
            focus = next((finding for finding in findings if finding["key"] == criterion), None)
        else:
            weak = (one for one in findings if one["score"] is not None and one["score"] < HEALTHY_FROM)
            focus = min(weak, key=_gravity, default=None)
        personality = self.personalities[result.personality]["name"] if result.personality else None
        return Row(result, personality, findings, focus)


def _gravity(finding: Json) -> tuple[bool, int]:
    return not (finding.get("critical") and fails(finding["score"])), finding["score"]


def _described(chosen: list[Json], built_in: dict[str, BuiltIn]) -> dict[str, Json]:
    return {
        one["key"]: one
        | {"name": name_of(one, built_in), "description": one.get("description") or built_in[one["key"]].description}
        for one in chosen
    }
