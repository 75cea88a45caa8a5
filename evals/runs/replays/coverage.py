"""What the runs of one content say about the cases that are kept now."""

from functools import cached_property

from django.db.models import F, Q, QuerySet, Window
from django.db.models.functions import Coalesce, Now, RowNumber

from evals.cases.models import WORDING, wording
from evals.cases.models import Status as CaseStatus
from evals.runs.engine.models import ACTIVE, Status
from evals.runs.replays.models import Replay, ReplayResult, Verdict
from raiz.agents.models import Agent
from raiz.runtime.content import Content
from raiz.workspaces.providers import provider_of


def runs_of(agent: Agent, content: Content) -> QuerySet[Replay]:
    """The replays of exactly this content, with the model that its alias means now."""
    provider = provider_of(agent.workspace_id)
    runs = Replay.objects.filter(agent=agent, stored__sha256=content.sha256)
    runs = runs.filter(model_names__agent=provider.resolve(content.model))
    return runs if provider.is_trial else runs.filter(trial_model=False)  # It answers to any model's name.


class Coverage:
    def __init__(self, agent: Agent, content: Content) -> None:
        self.agent, self.content = agent, content
        self._runs = runs_of(agent, content)

    @cached_property
    def runs(self) -> list[Replay]:
        return list(self._runs.order_by("-created_at", "-id"))

    @cached_property
    def verdicts(self) -> dict[str, str | None]:
        """Each kept case's latest verdict, newest case first. None where it has not run as it reads now."""
        # Only a completed run vouches for a case, but cancelling a run does not unsay a failure.
        results = ReplayResult.objects.filter(
            Q(run__status=Status.COMPLETED) | Q(verdict=Verdict.FAILED), run__in=self._runs
        )
        judged_at = Coalesce("finished_at", "run__completed_at", Now())  # A repeat can fail in an unfinished case.
        age = Window(RowNumber(), partition_by="case_id", order_by=[judged_at.desc(), F("run_id").desc()])
        newest = results.annotate(age=age).filter(age=1).only("case_id", "verdict", *WORDING)
        latest = {result.case_id: result for result in newest}
        kept = self.agent.cases.filter(status=CaseStatus.KEPT).order_by("-id").only("agent_id", *WORDING)
        return {
            case.id: result.verdict if (result := latest.get(case.id)) and wording(result) == wording(case) else None
            for case in kept
        }

    @property
    def kept(self) -> int:
        return len(self.verdicts)

    @property
    def passed(self) -> int:
        return self.kept - len(self.missing_case_ids)

    @property
    def missing_case_ids(self) -> list[str]:
        return [case_id for case_id, verdict in self.verdicts.items() if verdict != Verdict.PASSED]

    @property
    def failed_case_ids(self) -> list[str]:
        return [case_id for case_id, verdict in self.verdicts.items() if verdict == Verdict.FAILED]

    @property
    def undecided(self) -> int:
        return len(self.missing_case_ids) - len(self.failed_case_ids)

    @property
    def active_runs(self) -> list[Replay]:
        return [run for run in self.runs if run.status in ACTIVE]

    @property
    def passing_run(self) -> Replay | None:
        """The one to cite: the newest in which every case passed."""
        return next((run for run in self.runs if run.has_passed), None)

    @property
    def covered_by_passing_run(self) -> int:
        return len(self.verdicts.keys() & self.passing_run.case_ids) if self.passing_run else 0

    @property
    def failed_runs(self) -> int:
        """Runs in which a case failed. A pass among several of these may be luck."""
        return sum(1 for run in self.runs if run.summary["failed"])

    @property
    def may_be_luck(self) -> bool:
        """No case stands as failed, but some did fail on this same content."""
        return bool(self.passing_run and self.failed_runs and not self.failed_case_ids)

    @property
    def case_ids_to_run(self) -> list[str]:
        """What has not passed, and is not running already."""
        if not (self.missing_case_ids or self.passing_run or self.active_runs):
            return list(self.verdicts)  # Each has passed, but only beside a failing case that is no longer kept.
        running = {case_id for run in self.active_runs for case_id in run.case_ids}
        return [case_id for case_id in self.missing_case_ids if case_id not in running]
