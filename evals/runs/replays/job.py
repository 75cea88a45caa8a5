from django.db.models import Count, Q, QuerySet
from django.utils import translation

from evals.checks.replay_judge import Attempt, Expected, judge_reply
from evals.privacy.masks import Masks
from evals.runs.engine.concurrency import together
from evals.runs.engine.job import Job
from evals.runs.engine.session import Session
from evals.runs.replays.models import (
    VERDICTS_WORST_FIRST,
    AttemptRecord,
    Replay,
    ReplayResult,
    Verdict,
    record_attempts,
)
from evals.runs.replays.proposal import Proposal, write_proposal
from evals.simulation.recording import Recording
from raiz.common.json import Json
from raiz.conversations.transcripts import transcripts
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure
from raiz.runtime.reply import BadReply, Flaw
from raiz.runtime.target import make_target
from raiz.runtime.transcript import Contact, Reply, reply_with
from raiz.runtime.turn import Turn
from raiz.workspaces.providers import explain


class ReplayJob(Job[ReplayResult, Reply | None]):
    def __init__(self, run_id: str) -> None:
        self.run = Replay.objects.select_related("agent", "base", "stored").get(pk=run_id)
        self.content = self.run.content
        self.masks = Masks(self.run.workspace_id)

    @staticmethod
    def summarize(run_id: str) -> Json:
        finished = ReplayResult.objects.filter(run_id=run_id).exclude(finished_at=None)
        counted = {"passed": Verdict.PASSED, "failed": Verdict.FAILED, "errors": Verdict.ERROR}
        counts = {name: Count("id", filter=Q(verdict=verdict)) for name, verdict in counted.items()}
        return finished.aggregate(done=Count("id"), unstable=Count("id", filter=Q(unstable=True)), **counts)

    def items(self) -> QuerySet[ReplayResult]:
        return self.run.results.all()

    def load(self, items: list[ReplayResult]) -> list[Reply | None]:
        self.masks.load(item.conversation_id for item in items)
        said = transcripts(item.conversation_id for item in items)
        return [reply_with(said[item.conversation_id], item.reply_message_id) for item in items]

    async def prepare(self, session: Session) -> None:
        if self.run.stored_id is None:
            conversation_id, question = await session.read(self._feedback)
            writer = self.masks.masked(session.models, conversation_id)
            proposal = await write_proposal(writer, self.run.model_names["judge"], self.content, *question)
            instructions = proposal.added_to(self.content.instructions, self.content.language)
            self.content = self.content.replacing({"instructions": instructions})
            session.save(self._save_proposal, proposal)
            await session.flush()  # Attempts are recorded under the stored content.

    async def work(self, session: Session, item: ReplayResult, source: Reply | None) -> None:
        attempts = list(item.attempts)

        async def repeat() -> None:
            attempts.append(await self.attempt(session.models, item, source))
            if len(attempts) < self.run.repeats:
                session.save(self._save_attempts, item, list(attempts))
                self._record(session, item, attempts)

        await together(*(repeat() for _repeat in range(self.run.repeats - len(attempts))))
        worst = min(attempts, key=lambda attempt: VERDICTS_WORST_FIRST.index(attempt["verdict"]))
        unstable = {Verdict.PASSED, Verdict.FAILED} <= {attempt["verdict"] for attempt in attempts}
        session.save(self.finish, item, **worst, attempts=attempts, unstable=unstable)
        self._record(session, item, attempts)

    async def attempt(self, models: Models, item: ReplayResult, original: Reply | None) -> Json:
        """Write the reply again, judge it, and return the result's fields."""
        if original is None:
            raise Failed(Failure.SOURCE_DELETED)
        agent = make_target(
            self.content,
            models,
            self.run.model_names["agent"],
            now=original.sent_at,
            contact=Contact.for_tests(item.id),
            tools=Recording(original, item.tool_results),
        )
        turn = await agent.take_turn(original.history, original.node_id)
        did = {
            "reply": turn.text,
            "tool_calls": turn.tool_calls,
            "escalated": turn.escalated,
            "handed_off": turn.handed_off,
        }
        try:
            return did | await self._rule(self.masks.masked(models, item.conversation_id), item, original, turn)
        except Failed as failure:
            return did | {"verdict": Verdict.ERROR, "error_code": failure.code, "error_detail": failure.detail}

    async def _rule(self, models: Models, item: ReplayResult, original: Reply, turn: Turn) -> Json:
        if turn.failure and not isinstance(turn.failure, BadReply):
            raise turn.failure
        if not turn.text:
            flaw = turn.failure.detail if turn.failure else Flaw.EMPTY
            with translation.override(self.content.language):
                return {"verdict": Verdict.FAILED, "reasons": [explain(flaw)]}
        attempt = Attempt(turn.text, turn.tool_calls, turn.escalated, turn.handed_off)
        ruling = await judge_reply(
            models,
            self.run.model_names["judge"],
            self.content,
            original,
            _expected(item),
            attempt,
            live=self.run.base.content,
        )
        if ruling.verdict == "recording_missing":
            return {"verdict": Verdict.ERROR, "error_code": Failure.RECORDING_MISSING, "reasons": ruling.reasons}
        return {"verdict": ruling.verdict, "reasons": ruling.reasons}

    def _feedback(self) -> tuple[str, tuple[Reply, Expected, Json]]:
        item = self.run.results.get(case_id=self.run.feedback_case_id)
        (reply,) = self.load([item])
        if reply is None or item.conversation is None:
            raise Failed(Failure.SOURCE_DELETED)
        return item.conversation.id, (reply, _expected(item), item.conversation.contact)

    def _record(self, session: Session, item: ReplayResult, attempts: list[Json]) -> None:
        """In the batch that saves these attempts, so that the gate's record and the result never disagree."""
        assert self.run.stored_id is not None
        for number, attempt in enumerate(attempts):
            record = AttemptRecord.of(self.run, self.run.stored_id, item, number, attempt["verdict"])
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


def _expected(item: ReplayResult) -> Expected:
    return Expected(item.expectation or "", item.preferred_response or "")
