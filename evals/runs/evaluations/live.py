"""Evaluations of real traffic."""

from dataclasses import replace
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from evals.checks.check import Conduct
from evals.runs.engine.session import Session
from evals.runs.evaluations.catalog import WINDOWS
from evals.runs.evaluations.job import EvaluationJob
from evals.runs.evaluations.models import UNSCORED, EvaluationResult
from evals.runs.evaluations.sources import Sources
from raiz.agents.models import Agent
from raiz.conversations.models import (
    CloseReason,
    Conversation,
    ConversationStatus,
    Message,
    MessageStatus,
    Origin,
    Role,
)
from raiz.conversations.transcripts import transcripts
from raiz.llm.errors import Failed, Failure
from raiz.runtime.content import Content
from raiz.runtime.transcript import Said, replies
from raiz.traces.models import Stretch


def has_failed_turn() -> Exists:
    return Exists(Message.objects.filter(conversation=OuterRef("pk"), role=Role.AGENT, status=MessageStatus.FAILED))


def taken_up(agent: Agent) -> QuerySet[Conversation]:
    """The real conversations in which the agent took a turn, even one that failed."""
    return agent.conversations.filter(Q(has_reply=True) | has_failed_turn(), origin=Origin.LIVE)


def traffic(agent: Agent, window: str, until: datetime | None = None) -> QuerySet[Conversation]:
    """The conversations that a window holds. Undated ones are only in `all`."""
    closed = taken_up(agent).filter(status=ConversationStatus.CLOSED)
    if until:
        closed = closed.filter(closed_at__lt=until)
    length, end = WINDOWS[window], until or timezone.now()
    return closed.filter(closed_at__gte=end - length) if length else closed


def written_in(agent: Agent, since: datetime, until: datetime) -> QuerySet[Conversation]:
    """Open or closed."""
    return taken_up(agent).filter(last_message_at__range=(since, until))


def count_open_failures(agent: Agent) -> int:
    """A failed turn leaves its conversation open, waiting for the team, so no draw holds it yet."""
    return agent.conversations.filter(has_failed_turn(), origin=Origin.LIVE, status=ConversationStatus.OPEN).count()


def count_open_hand_overs(agent: Agent) -> int:
    """These wait for the team too, so a draw holds more of the conversations that the agent could handle."""
    waiting = taken_up(agent).filter(handed_off=True, waiting_since__isnull=False)
    return waiting.exclude(has_failed_turn()).count()


def draw(agent: Agent, window: str, count: int, until: datetime | None = None) -> list[EvaluationResult]:
    """A uniform draw, made by the database. Each conversation keeps the closing that it had."""
    drawn = Conversation.objects.filter(pk__in=traffic(agent, window, until).order_by("?").values("pk")[:count])
    # Shuffled again, so that what a cancelled evaluation has finished is still a fair sample.
    rows = drawn.order_by("?").values_list("id", "close_reason", "close_label")
    results = {
        key: EvaluationResult(conversation_id=key, close_reason=reason, close_label=label)
        for key, reason, label in rows
    }
    labelled = Message.objects.filter(conversation__in=results, role=Role.AGENT).exclude(release=None).order_by()
    for key, release in sorted(labelled.values_list("conversation_id", "release").distinct()):
        results[key].releases.append(release)
    return list(results.values())


class LiveJob(EvaluationJob[Conduct | None]):
    def __init__(self, run_id: str) -> None:
        super().__init__(run_id)
        self.versions: dict[str, Content] = {}
        self.sources = Sources(self.run.agent_id)

    def load(self, items: list[EvaluationResult]) -> list[Conduct | None]:
        self.masks.load(item.conversation_id for item in items)
        said = transcripts(item.conversation_id for item in items)
        cited = {message.agent_version_id for transcript in said.values() for message in transcript}
        for version in self.run.agent.versions.filter(pk__in=cited - {None, *self.versions}).select_related("stored"):
            self.versions[version.id] = version.stored.content
        for key, hides_calls in Stretch.objects.filter(conversation__in=said).values_list(
            "conversation", "hides_calls"
        ):
            said[key] = [_as_traced(message, hides_calls=hides_calls) for message in said[key]]
        for key in self.sources.text_alone([*said]):
            said[key] = [_as_text_alone(message) for message in said[key]]
        found = Conversation.objects.only("escalated", "handed_off", "close_reason").in_bulk(filter(None, [*said]))
        gaps = self.sources.never_recorded([*said]) if self.checks else {}
        conducts = {key: self._conduct(one, said[key], gaps.get(key, [])) for key, one in found.items() if said[key]}
        return [conducts.get(item.conversation_id or "") for item in items]

    async def work(self, session: Session, item: EvaluationResult, source: Conduct | None) -> None:
        if not source:
            raise Failed(Failure.SOURCE_DELETED)
        judge = self.masks.masked(session.models, item.conversation_id)
        session.save_with_others(self.finish_many, (item, await self.score(judge, source, self.versions)))

    def _conduct(self, conversation: Conversation, transcript: list[Said], never_recorded: list[str]) -> Conduct:
        """An import may tell of a hand-over by a call, a flag or a closing. After a failed turn, only a call counts."""
        each = [
            Conduct.of_reply(reply, self.versions.get(reply.bubbles[-1].agent_version_id or "", self.content))
            for reply in replies(transcript)
        ]
        has_failed = any(said.failed for said in transcript if said.role == "agent")
        is_marked = conversation.handed_off or conversation.close_reason == CloseReason.HANDOFF
        return Conduct(
            self.content,
            transcript,
            escalated=conversation.escalated or any(one.escalated for one in each),
            handed_off=(is_marked and not has_failed) or any(one.handed_off for one in each),
            now=next((said.sent_at for said in transcript if said.sent_at), None),
            never_recorded=never_recorded,
        )


def _as_traced(said: Said, *, hides_calls: bool) -> Said:
    """Traces have no word for a hand-over or an escalation. An untimed reply is known only from a later history."""
    calls = ["toolCalls"] if hides_calls or said.latency_ms is None else []
    return replace(said, unreported=["escalated", "handedOff", *calls]) if said.role == Role.AGENT else said


def _as_text_alone(said: Said) -> Said:
    return replace(said, unreported=["escalated", "handedOff", "toolCalls"]) if said.role == Role.AGENT else said


def latest_scores(agent: Agent) -> dict[str, float]:
    """By conversation, for those that an evaluation of real traffic has scored."""
    scored = EvaluationResult.objects.filter(run__agent=agent, run__kind=Origin.LIVE).exclude(rank=UNSCORED)
    return dict(scored.order_by("finished_at").values_list("conversation_id", "rank"))
