"""A conversation as the runtime and the judges read it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any, Literal, NotRequired, Self

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

Refusal = Literal["unknown_tool", "invalid_arguments"]


@dataclass(frozen=True)
class Contact:
    """Who is writing, as the channel knows them. Neither the model nor the contact's messages can change it."""

    conversation_id: str
    phone: str = ""
    name: str = ""

    @classmethod
    def for_tests(cls, conversation_id: str, phone: str | None = None, name: str | None = None) -> Self:
        """Unless a case gives its own, a number that nobody has: 555-0100 to 555-0199 are set aside for fiction."""
        return cls(conversation_id, phone or "+12025550100", name or "Raiz Test Contact")


class ToolCall(TypedDict):
    name: str
    arguments: Any
    result: NotRequired[Any]  # Absent when it was never answered, or not recorded.
    match: NotRequired[str | None]  # In a replay, where the result came from.
    refused: NotRequired[Refusal]  # The call never reached a tool. Its result is Raíz's complaint to the model.


@dataclass(frozen=True)
class Said:
    role: str  # contact, agent or team
    text: str
    tool_calls: Sequence[ToolCall] = ()
    id: str = ""
    sent_at: datetime | None = None
    latency_ms: int | None = None
    node_id: str | None = None
    end_node_id: str | None = None
    agent_version_id: str | None = None
    failed: bool = False  # The turn failed, so the contact never read it.
    undelivered: bool = False  # It was written, and did not reach the contact.
    unreported: Sequence[str] = ()  # What a deployment did not say of its turn: toolCalls, escalated or handedOff.

    @property
    def is_heard(self) -> bool:
        return not (self.failed or self.undelivered)


@dataclass(frozen=True)
class Reply:
    """Consecutive agent messages, and what surrounds them."""

    conversation: Sequence[Said]
    start: int
    bubbles: Sequence[Said]

    @property
    def id(self) -> str:
        return self.bubbles[0].id

    @property
    def history(self) -> Sequence[Said]:
        return self.conversation[: self.start]

    @property
    def later(self) -> Sequence[Said]:
        end = next(n for n in range(self.start, len(self.conversation)) if self.conversation[n] is self.bubbles[-1])
        return self.conversation[end + 1 :]

    @property
    def question(self) -> str:
        """The last thing that the contact said before it."""
        return next((said.text for said in reversed(self.history) if said.role == "contact"), "")

    @property
    def text(self) -> str:
        return joined(self.bubbles)

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for bubble in self.bubbles for call in bubble.tool_calls]

    @property
    def node_id(self) -> str | None:
        return self.bubbles[0].node_id or current_node(self.history)

    @property
    def sent_at(self) -> datetime | None:
        known = (said.sent_at for said in [*self.bubbles, *self.history[-1:]] if said.sent_at)
        return next(known, None)


def replies(conversation: Sequence[Said]) -> list[Reply]:
    """The completed replies. A failed message is in none, and does not part two bubbles. An undelivered one does."""
    written = [(position, said) for position, said in enumerate(conversation) if not said.failed]
    groups = groupby(written, lambda pair: (pair[1].role, pair[1].undelivered))
    runs = (list(run) for (role, _), run in groups if role == "agent")
    return [Reply(conversation, run[0][0], [said for _, said in run]) for run in runs]


def reply_with(conversation: Sequence[Said], message_id: str) -> Reply | None:
    return next((reply for reply in replies(conversation) if any(b.id == message_id for b in reply.bubbles)), None)


def current_node(history: Sequence[Said]) -> str | None:
    return next((node for said in reversed(history) if (node := said.end_node_id or said.node_id)), None)


def joined(messages: Iterable[Said]) -> str:
    return "\n\n".join(said.text for said in messages if said.text.strip())
