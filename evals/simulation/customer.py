"""A simulated customer, and the rules that close its conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evals.prompts import prompt
from evals.simulation.scenarios import Scenario
from raiz.llm.client import Models
from raiz.llm.structured import Answer, ask
from raiz.runtime.transcript import Said
from raiz.runtime.turn import Turn

MAX_TURNS = 10


class CustomerSays(Answer):
    message: str
    status: Literal["continue", "satisfied", "gave_up"]


@dataclass(frozen=True)
class Customer:
    models: Models
    model: str
    language: str
    personality: str
    scenario: Scenario
    date: str

    async def speak(self, transcript: Sequence[Said]) -> CustomerSays:
        """The customer sees only what was written in the chat, and all in one message: flipped roles confuse models."""
        chat = [{"you" if said.role == "contact" else "business": said.text} for said in transcript]
        brief = {
            "yourPersonality": self.personality,
            "factsAboutYou": self.scenario.facts,
            "yourGoal": self.scenario.goal,
        }
        material = {"date": self.date, **brief, "chat": chat}
        system = prompt("customer", self.language)
        said = await ask(
            self.models, self.model, system, material, CustomerSays, accept=lambda one: bool(one.message.strip())
        )
        # Nobody is satisfied with, or tired of, an agent that has not spoken yet.
        return said if transcript else CustomerSays(message=said.message, status="continue")


class Closing(NamedTuple):
    reason: str
    label: str | None = None


def closing_after(turn: Turn, customer_status: str, turns_taken: int) -> Closing | None:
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
    return Closing("abandoned") if turns_taken >= MAX_TURNS else None
