"""Does one reply do what the team expects?"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import Field

from evals.checks.material import describe_message, without_empty
from evals.prompts import prompt
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failure
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import Content
from raiz.runtime.prompt import local_time
from raiz.runtime.tools import ESCALATE, TRANSFER
from raiz.runtime.transcript import Reply, ToolCall

Reasons = Annotated[list[str], Field(min_length=1, max_length=5)]


class Ruling(Answer):
    quote: str  # Never shown. Copying the reply first keeps a judge from ruling on the history instead.
    reasons: Reasons
    verdict: Literal["passed", "failed"]


class RulingWithGaps(Answer):
    quote: str
    reasons: Reasons
    verdict: Literal["passed", "failed", "recording_missing"]


@dataclass(frozen=True)
class Expected:
    expectation: str = ""
    preferred_response: str = ""

    def describe(self) -> Json:
        return without_empty({"expectation": self.expectation, "preferredResponse": self.preferred_response})


@dataclass(frozen=True)
class Attempt:
    """A reply to be judged, written in place of the original."""

    text: str
    tool_calls: Sequence[ToolCall] = field(default_factory=list)
    escalated: bool = False
    handed_off: bool = False

    @classmethod
    def recorded(cls, reply: Reply, content: Content) -> Self:
        """A reply that was really sent, by an agent with this content's flow."""
        called = {call["name"] for call in reply.tool_calls}
        last_node = content.flow and content.flow.node(reply.bubbles[-1].end_node_id or "")
        handed_off = TRANSFER in called or bool(last_node and last_node.type == "handoff")
        return cls(reply.text, reply.tool_calls, ESCALATE in called, handed_off)

    def describe(self) -> Json:
        actions = {"toolCalls": list(self.tool_calls), "escalated": self.escalated, "handedOver": self.handed_off}
        return without_empty(actions) | {"text": self.text}


async def judge_reply(
    models: Models,
    judge: str,
    content: Content,
    original: Reply,
    expected: Expected,
    attempt: Attempt,
    *,
    live: Content | None = None,
) -> Ruling | RulingWithGaps:
    """Raises Failed when the judge gives no readable answer: that is neither a pass nor a fail.

    `live` has the flow that the original followed, which a candidate may have changed.
    """
    material = without_empty(
        {
            "date": original.sent_at and local_time(original.sent_at, content.timezone),
            "history": [describe_message(said) for said in original.history],
            "expected": expected.describe() or {"asGoodAs": Attempt.recorded(original, live or content).describe()},
            "newReply": attempt.describe(),
        }
    )
    system = prompt("replay_judge", content.language)
    # The judge can blame the recording only where there really is a gap in it.
    if any(call.get("match") in ("none", "similar") for call in attempt.tool_calls):
        return await ask(models, judge, system, material, RulingWithGaps, failure=Failure.JUDGE_ERROR)
    return await ask(models, judge, system, material, Ruling, failure=Failure.JUDGE_ERROR)
