"""A simulated customer and an agent take turns until the conversation closes. Cases and evaluations both use this."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple

from pydantic import BaseModel

from evals.simulation.customer import Customer
from evals.simulation.scenarios import MAX_TURNS
from raiz.common.ids import new_id
from raiz.llm.errors import Failed, Failure
from raiz.runtime.transcript import Said, current_node
from raiz.runtime.turn import Target, Turn


class Closing(NamedTuple):
    reason: str
    label: str | None = None


class Progress(BaseModel):
    """A conversation so far. Saved after a turn, it lets another worker go on from there."""

    transcript: list[Said] = []
    closing: Closing | None = None
    failure: tuple[Failure, str] | None = None
    escalated: bool = False
    handed_off: bool = False
    gave_up: bool = False  # The customer left, rather than running out of turns.

    def failed(self, failure: Failed) -> "Progress":
        return self.model_copy(update={"closing": Closing("error"), "failure": (failure.code, failure.detail)})


@dataclass(frozen=True)
class Simulation:
    customer: Customer
    agent_for: Callable[[Sequence[Said]], Target]  # What answers this history, with its source of tool results.
    first_node_id: str | None = None

    async def turns(self, progress: Progress) -> AsyncIterator[Progress]:
        """The conversation after each further turn. The last one has a closing."""
        while progress.closing is None:
            yield (progress := await self._take_turn(progress))

    async def hold(self) -> Progress:
        return [progress async for progress in self.turns(Progress())][-1]

    async def _take_turn(self, before: Progress) -> Progress:
        try:
            says = await self.customer.speak(before.transcript)
        except Failed as failure:
            return before.failed(failure)
        bubbles = [Said("contact", text, id=new_id("msg"), sent_at=datetime.now(UTC)) for text in says.messages]
        history = [*before.transcript, *bubbles]
        turn = await self.agent_for(history).take_turn(history, current_node(history) or self.first_node_id)
        taken = 1 + sum(said.role == "agent" for said in history)
        return Progress.model_construct(
            transcript=[*history, replace(turn.as_message(datetime.now(UTC)), id=new_id("msg"))],
            closing=closing_after(turn, says.status, taken, self.customer.scenario.max_turns),
            failure=(turn.failure.code, turn.failure.detail) if turn.failure else None,
            escalated=before.escalated or turn.escalated,
            handed_off=turn.handed_off,
            gave_up=says.status == "gave_up",
        )


def closing_after(turn: Turn, customer_status: str, turns_taken: int, max_turns: int = MAX_TURNS) -> Closing | None:
    label = (turn.ending.label or None) if turn.ending else None
    if turn.failure:
        return Closing("error")
    if turn.handed_off:
        return Closing("handoff", label)
    if customer_status == "satisfied":
        return Closing("resolved", label)
    if customer_status == "gave_up":
        return Closing("abandoned", label)
    if turn.ending:
        return Closing(turn.ending.outcome, label)
    return Closing("abandoned") if turns_taken >= max_turns else None
