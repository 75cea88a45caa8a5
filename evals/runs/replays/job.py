from django.db.models import Count, Q, QuerySet

from evals.cases.inputs import CaseInput, inputs_of, recorded_forms
from evals.checks.replay_judge import Expected
from evals.privacy.masks import Masks
from evals.runs.engine.concurrency import together
from evals.runs.engine.job import Job
from evals.runs.engine.session import Session
from evals.runs.replays.attempts import Examiner
from evals.runs.replays.models import (
    VERDICTS_WORST_FIRST,
    AttemptRecord,
    Replay,
    ReplayResult,
    Verdict,
    record_attempts,
)
from evals.runs.replays.proposal import Proposal, write_proposal
from raiz.common.ids import new_id
from raiz.common.json import Json
from raiz.llm.errors import Failed, Failure


class ReplayJob(Job[ReplayResult, CaseInput | None]):
    def __init__(self, run_id: str) -> None:
        self.run = Replay.objects.select_related("agent", "base", "stored").get(pk=run_id)
        self.content = self.run.content
        self.masks = Masks(self.run.workspace_id)
        self.forms = recorded_forms(self.run.agent_id) if "customer" in self.run.model_names else {}

    @staticmethod
    def summarize(run_id: str) -> Json:
        finished = ReplayResult.objects.filter(run_id=run_id).exclude(finished_at=None)
        counted = {"passed": Verdict.PASSED, "failed": Verdict.FAILED, "errors": Verdict.ERROR}
        counts = {name: Count("id", filter=Q(verdict=verdict)) for name, verdict in counted.items()}
        return finished.aggregate(done=Count("id"), unstable=Count("id", filter=Q(unstable=True)), **counts)

    def items(self) -> QuerySet[ReplayResult]:
        return self.run.results.all()

    def load(self, items: list[ReplayResult]) -> list[CaseInput | None]:
        self.masks.load(item.conversation_id for item in items)
        return inputs_of(items)

    async def prepare(self, session: Session) -> None:
        if self.run.stored_id is None:
            conversation_id, question = await session.read(self._feedback)
            writer = self.masks.masked(session.models, conversation_id)
            proposal = await write_proposal(writer, self.run.model_names["judge"], self.content, *question)
            instructions = proposal.added_to(self.content.instructions, self.content.language)
            self.content = self.content.replacing({"instructions": instructions})
            session.save(self._save_proposal, proposal)
            await session.flush()  # The gate finds a running replay by its stored content.

    async def work(self, session: Session, item: ReplayResult, source: CaseInput | None) -> None:
        if source is None:
            raise Failed(Failure.SOURCE_DELETED)
        judging = self.masks.masked(session.models, item.conversation_id)
        examiner = Examiner(
            self.content,
            self.run.base.content,
            self.run.model_names,
            session.models,
            judging,
            session.deployments,
            self.forms,
        )
        attempts = list(item.attempts)

        async def repeat() -> None:
            attempts.append(await examiner.attempt(item, source, new_id("cnv")))
            if len(attempts) < self.run.repeats:
                session.save(self._save_attempts, item, list(attempts))
                self._record(session, item, attempts)

        await together(*(repeat() for _repeat in range(self.run.repeats - len(attempts))))
        worst = min(attempts, key=lambda attempt: VERDICTS_WORST_FIRST.index(attempt["verdict"]))
        unstable = {Verdict.PASSED, Verdict.FAILED} <= {attempt["verdict"] for attempt in attempts}
        session.save_with_others(self.finish_many, (item, worst | {"attempts": attempts, "unstable": unstable}))
        self._record(session, item, attempts)

    def _feedback(self) -> tuple[str | None, tuple[CaseInput, Expected, Json]]:
        item = self.run.results.get(case_id=self.run.feedback_case_id)
        (given,) = self.load([item])
        if given is None:
            raise Failed(Failure.SOURCE_DELETED)
        contact = item.conversation.contact if item.conversation else given.contact
        return item.conversation_id, (given, Expected(item.expectation, item.preferred_response), contact)

    def _record(self, session: Session, item: ReplayResult, attempts: list[Json]) -> None:
        """In the batch that saves these attempts, so that the gate's record and the result never disagree."""
        for number, attempt in enumerate(attempts):
            record = AttemptRecord.of(self.run, self.content, item, number, attempt["verdict"])
            session.save_with_others(record_attempts, record)

    def _save_attempts(self, item: ReplayResult, attempts: list[Json]) -> None:
        """One failed attempt fails the case, even if the run is cancelled before the others."""
        verdict = Verdict.FAILED if any(one["verdict"] == Verdict.FAILED for one in attempts) else Verdict.ERROR
        self.items().filter(pk=item.pk, finished_at=None, erased=False).update(attempts=attempts, verdict=verdict)

    def _save_proposal(self, proposal: Proposal) -> None:
        self.run.stored = self.run.agent.store(self.content)
        Replay.objects.filter(pk=self.run.id).update(
            stored=self.run.stored,
            candidate={"instructions": self.content.instructions},
            proposal=proposal.model_dump(by_alias=True),
        )
