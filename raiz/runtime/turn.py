"""A turn, and the target that takes it. Production and tests differ only in what the target is handed."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from raiz.llm.errors import Failed, Failure, ProviderDown
from raiz.runtime.content import Content, Node
from raiz.runtime.reply import BadReply, Flaw
from raiz.runtime.tools import ToolSource
from raiz.runtime.transcript import Contact, Said, ToolCall, current_node


@dataclass
class Turn:
    """What the agent did. A failed turn keeps the calls that it had made."""

    start: Node | None = None
    node: Node | None = None
    text: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    escalated: bool = False
    handed_off: bool = False
    unreported: tuple[str, ...] = ()  # As in `Said`.
    latency_ms: int = 0
    failure: Failed | None = None

    @property
    def ending(self) -> Node | None:
        return self.node if self.node and self.node.type != "step" else None

    def as_message(self, sent_at: datetime) -> Said:
        return Said(
            "agent",
            self.text,
            self.tool_calls,
            sent_at=sent_at,
            latency_ms=self.latency_ms,
            node_id=self.start.id if self.start else None,
            end_node_id=self.node.id if self.node else None,
            failed=self.failure is not None,
            unreported=self.unreported,
        )


@dataclass(frozen=True)
class Target(ABC):
    """What takes a turn. A kind of target writes `answer`, and `make_target` chooses the kind."""

    content: Content
    now: datetime | None  # With none, the agent is told no date.
    contact: Contact
    tools: ToolSource

    async def take_turn(self, history: Sequence[Said], node_id: str | None) -> Turn:
        """Reply to the history. Only ProviderDown is raised, for a run to stop on; any other failure is in the turn."""
        turn = Turn()
        await self._take(turn, history, node_id)
        return turn

    async def take_turn_within(self, seconds: float, history: Sequence[Said]) -> Turn:
        """For someone who is waiting: even an outage, or a wait for the provider, ends as a failed turn."""
        turn = Turn()
        try:
            async with asyncio.timeout(seconds):
                await self._take(turn, history, current_node(history))
        except ProviderDown as outage:
            turn.failure = self.failure_for(outage)
        except TimeoutError:
            turn.failure = Failed(Failure.TIMEOUT)
        return turn

    @abstractmethod
    async def answer(self, turn: Turn, history: Sequence[Said], node_id: str | None) -> None:
        """Fill in the turn as it goes, so that a failed one keeps its calls. Its text comes from `reply_from`."""

    def failure_for(self, outage: ProviderDown) -> Failed:
        return Failed(Failure.MODEL_ERROR, outage.code)

    async def _take(self, turn: Turn, history: Sequence[Said], node_id: str | None) -> None:
        try:
            await self.answer(turn, history, node_id)
            if not (turn.text or turn.handed_off):
                raise BadReply(Flaw.EMPTY)
        except Failed as failure:
            turn.failure = failure
