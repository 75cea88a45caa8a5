"""A simulated customer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from evals.prompts import prompt
from evals.simulation.scenarios import Scenario
from raiz.llm.client import Models
from raiz.llm.structured import Answer, ask
from raiz.runtime.transcript import Said

MOST_BUBBLES = 3


class CustomerSays(Answer):
    messages: list[str] = Field(min_length=1, max_length=MOST_BUBBLES)
    status: Literal["continue", "satisfied", "gave_up"]


@dataclass(frozen=True)
class Customer:
    """It reads its brief and the chat, and never the scenario's world."""

    models: Models
    model: str
    language: str
    scenario: Scenario
    date: str

    async def speak(self, transcript: Sequence[Said]) -> CustomerSays:
        """The whole chat goes in one message: flipped roles confuse models."""
        material = {
            "date": self.date,
            "yourPersonality": self.scenario.manner,
            "factsAboutYou": self.scenario.facts,
            "yourGoal": self.scenario.goal,
            "chat": [{"you" if said.role == "contact" else "business": said.text} for said in transcript],
        }
        system = prompt("customer", self.language)
        said = await ask(
            self.models,
            self.model,
            system,
            material,
            CustomerSays,
            accept=lambda one: any(map(str.strip, one.messages)),
        )
        # Nobody is satisfied with, or tired of, an agent that has not spoken yet.
        status = said.status if transcript else "continue"
        return CustomerSays(messages=[text for text in said.messages if text.strip()], status=status)
