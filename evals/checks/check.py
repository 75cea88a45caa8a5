"""A check rules on what an agent did. It is either code or a judge, and both answer with findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, Self

from evals.checks.scores import Finding
from raiz.runtime.content import Content
from raiz.runtime.tools import ESCALATE, TRANSFER
from raiz.runtime.transcript import Reply, Said


@dataclass(frozen=True)
class Conduct:
    """One reply or a whole conversation, and the agent that wrote it. Only the agent's messages are ruled on."""

    content: Content
    messages: Sequence[Said]
    history: Sequence[Said] = ()  # What came before the messages. It is context, and is never ruled on.
    escalated: bool = False
    handed_off: bool = False
    now: datetime | None = None
    never_recorded: Sequence[str] = ()  # As `unreported`, for what its source has not shown in any conversation.

    @property
    def unreported(self) -> list[str]:
        """What a deployment left unsaid in some turn, so that its absence proves nothing."""
        return sorted({*self.never_recorded, *(name for said in self.messages for name in said.unreported)})

    @classmethod
    def of_reply(cls, reply: Reply, content: Content) -> Self:
        """A reply that was really sent, by an agent with this content's flow."""
        called = {call["name"] for call in reply.tool_calls if "refused" not in call}
        last_node = content.flow and content.flow.node(reply.bubbles[-1].end_node_id or "")
        handed_off = TRANSFER in called or bool(last_node and last_node.type == "handoff")
        return cls(content, reply.bubbles, reply.history, ESCALATE in called, handed_off, reply.sent_at)


class Check(Protocol):
    async def rule(self, conduct: Conduct) -> list[Finding]:
        """Raises Failed when no ruling could be had, which is neither a pass nor a fail."""
