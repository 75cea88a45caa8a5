"""The one place that decides where a content stands on its agent's kept cases. Everything else only shows it."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import cached_property

from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from evals.cases.models import UNSTORED_PREFIX, CaseStatus, wording
from evals.runs.replays.models import AttemptRecord, Replay, Verdict
from evals.runs.replays.serializers import MAX_REPEATS
from raiz.agents.models import Agent
from raiz.common.json import Json
from raiz.llm.lineup import split
from raiz.runtime.content import Content
from raiz.workspaces.providers import agent_role, lineup_of

PASSES_PER_FAILURE = 4


class Standing(StrEnum):
    FAILED = "failed"
    UNTESTED = "untested"
    PASSED = "passed"


class NextStep(StrEnum):
    """What would bring a content closer to being proved. The first that applies, in this order."""

    KEEP_CASES = "keep_cases"
    WAIT = "wait"
    MEND = "mend"  # A case failed, and is not merely flaky.
    REPLAY = "replay"
    INSPECT = "inspect"  # What is untested has only had errors.
    REPEAT = "repeat"
    CONFIRM = "confirm"  # Every case stands as passed, but no run passed as a whole.
    PUBLISH = "publish"


class Selection(StrEnum):
    """Which kept cases to replay."""

    UNPASSED = "unpassed"
    UNTESTED = "untested"
    FAILED = "failed"
    ALL = "all"


@dataclass(frozen=True)
class CaseTally:
    """Every attempt at one wording of a case, on one content and one model."""

    case_id: str
    passes: int = 0
    failures: int = 0
    errors: int = 0
    run_id: str | None = None  # Of the newest attempt that did not pass. It may have been deleted.
    result_id: str | None = None

    @property
    def passes_needed(self) -> int:
        return max(0, max(1, PASSES_PER_FAILURE * self.failures) - self.passes)

    @property
    def standing(self) -> Standing:
        if not self.passes_needed:
            return Standing.PASSED
        return Standing.FAILED if self.failures else Standing.UNTESTED

    @property
    def is_within_reach(self) -> bool:
        """One run with repeats could clear it."""
        return self.passes_needed <= MAX_REPEATS

    @property
    def is_flaky(self) -> bool:
        return self.standing == Standing.FAILED and self.passes > 0 and self.is_within_reach

    def as_json(self) -> Json:
        return asdict(self) | {"standing": self.standing, "passes_needed": self.passes_needed}


def tallies(records: QuerySet[AttemptRecord]) -> dict[str, CaseTally]:
    """By wording."""
    failed, unjudged = Q(verdict=Verdict.FAILED), Q(verdict=Verdict.ERROR)
    rows = records.values_list("wording").annotate(
        case=Max("case_id"),
        passes=Count("id", filter=Q(verdict=Verdict.PASSED)),
        failures=Count("id", filter=failed),
        errors=Count("id", filter=unjudged),
        run=Coalesce(Max("run_id", filter=failed), Max("run_id", filter=unjudged)),
        result=Coalesce(Max("result_id", filter=failed), Max("result_id", filter=unjudged)),
    )
    return {digest: CaseTally(*counts) for digest, *counts in rows}


class Coverage:
    """What every attempt at exactly this content says about the cases that are kept now, as they read now.

    Attempts pool across runs and judges. They do not pool across the agent's models: what an alias meant before says
    nothing, good or bad, about what it means now. A model of the same name at another address may or may not be the
    same one, so its failures count and its passes do not.
    """

    def __init__(self, agent: Agent, content: Content) -> None:
        self.agent, self.content, self.lineup = agent, content, lineup_of(agent.workspace_id)
        self.model, self.is_trial = agent_role(self.lineup, content).get("agent", ""), self.lineup.is_trial
        self._on_any_model = agent.attempt_records.filter(content_sha256=content.sha256)
        origins, name = ["", self.lineup.provider_for(self.model).origin], split(self.model)[1]
        self._is_todays = Q(model=self.model, trial_model=self.is_trial, origin__in=origins)
        has_its_name = Q(model=name) | Q(model__endswith=f"::{name}")
        failed_elsewhere = has_its_name & Q(verdict=Verdict.FAILED, trial_model=self.is_trial)
        self._records = self._on_any_model.filter(self._is_todays | failed_elsewhere)
        if self.is_unlabelled:
            newest = self._records.filter(wording=OuterRef("wording")).order_by("-id").values("run_id")[:1]
            self._records = self._records.filter(run_id=Subquery(newest))
        # Read before the attempts, so that a run which ends in between still counts as running.
        runs = Replay.objects.filter(agent=agent, stored__sha256=content.sha256, trial_model=self.is_trial)
        runs = (runs if content.endpoint else runs.filter(model_names__agent=self.model)).order_by("-created_at", "-id")
        self.runs = [run for run in runs if run.model_origins.get("agent", "") in origins]

    @property
    def is_unlabelled(self) -> bool:
        """A deployment with no release's label may change under the same content.

        So attempts do not pool: only each case's latest run counts, and none of them opens the gate.
        """
        return bool(self.content.endpoint and not self.content.endpoint.release)

    @cached_property
    def _tallies(self) -> dict[str, CaseTally]:
        return tallies(self._records)

    @cached_property
    def _wordings(self) -> dict[str, str]:
        return {case.id: wording(case) for case in self.agent.cases.filter(status=CaseStatus.KEPT).order_by("-id")}

    @cached_property
    def cases(self) -> list[CaseTally]:
        """One for each kept case, newest first."""
        return [
            replace(self._tallies[digest], case_id=case_id) if digest in self._tallies else CaseTally(case_id)
            for case_id, digest in self._wordings.items()
        ]

    @cached_property
    def set_aside(self) -> list[CaseTally]:
        """What stood as failed, and stopped counting because its case was reworded, dismissed or deleted."""
        kept = set(self._wordings.values())
        gone = (one for digest, one in self._tallies.items() if digest not in kept)
        return [one for one in gone if one.standing == Standing.FAILED and not one.case_id.startswith(UNSTORED_PREFIX)]

    @cached_property
    def failed(self) -> list[CaseTally]:
        return [case for case in self.cases if case.standing == Standing.FAILED]

    @cached_property
    def untested(self) -> list[CaseTally]:
        return [case for case in self.cases if case.standing == Standing.UNTESTED]

    @property
    def missing_case_ids(self) -> list[str]:
        return [case.case_id for case in self.cases if case.standing != Standing.PASSED]

    @property
    def failed_case_ids(self) -> list[str]:
        return [case.case_id for case in self.failed]

    @property
    def kept(self) -> int:
        return len(self.cases)

    @property
    def passed(self) -> int:
        return self.kept - len(self.failed) - len(self.untested)

    @property
    def standing(self) -> Standing:
        """That of its worst case. With no kept case, nothing was tested."""
        if self.failed:
            return Standing.FAILED
        return Standing.PASSED if self.cases and not self.untested else Standing.UNTESTED

    @property
    def active_runs(self) -> list[Replay]:
        return [run for run in self.runs if run.is_active]

    @cached_property
    def passing_run(self) -> Replay | None:
        """The one to cite: the newest in which every case passed."""
        return next((run for run in self.runs if run.has_passed and self.counts(run)), None)

    def counts(self, run: Replay) -> bool:
        """A run of tests from files proves nothing until one of them is kept."""
        if not run.is_from_files:
            return True
        return not set(self._wordings.values()).isdisjoint(
            self._records.filter(run_id=run.id).values_list("wording", flat=True)
        )

    @property
    def covered_by_passing_run(self) -> int:
        return len(self._wordings.keys() & self.passing_run.case_ids) if self.passing_run else 0

    @property
    def failed_runs(self) -> int:
        """Runs in which a case failed, deleted ones included."""
        return self._records.filter(verdict=Verdict.FAILED).values("run_id").distinct().count()

    @property
    def judges(self) -> list[str]:
        return sorted(self._records.exclude(verdict=Verdict.ERROR).values_list("judge", flat=True).distinct())

    @property
    def next_step(self) -> NextStep:
        if not self.cases:
            return NextStep.KEEP_CASES
        if self.active_runs:
            return NextStep.WAIT
        if not all(case.is_flaky for case in self.failed):
            return NextStep.MEND
        if self.untested:
            is_stuck = not self.failed and all(case.errors for case in self.untested)
            return NextStep.INSPECT if is_stuck else NextStep.REPLAY
        if self.failed:
            return NextStep.REPEAT
        return NextStep.PUBLISH if self.passing_run else NextStep.CONFIRM

    def to_replay(self, selection: Selection) -> list[str]:
        """The ids of those cases, less any that are running already, unless all are asked for."""
        if selection == Selection.ALL:
            return list(self._wordings)
        if self.next_step == NextStep.CONFIRM and selection != Selection.FAILED:
            return [min(self.cases, key=lambda case: case.passes).case_id]
        wanted = {Standing.FAILED, Standing.UNTESTED} if selection == Selection.UNPASSED else {Standing(selection)}
        running = {case_id for run in self.active_runs for case_id in run.case_ids}
        return [case.case_id for case in self.cases if case.standing in wanted and case.case_id not in running]

    @cached_property
    def earlier_model(self) -> str | None:
        """Another model on which this content passed a kept case that it has not passed on today's."""
        elsewhere = self._on_any_model.exclude(self._is_todays)
        passes = elsewhere.filter(verdict=Verdict.PASSED).values_list("model", "wording").annotate(newest=Max("id"))
        if not passes.exists():
            return None
        unproved = {self._wordings[case_id] for case_id in self.missing_case_ids}
        return next((model for model, digest, _newest in passes.order_by("-newest") if digest in unproved), None)
