"""A scenario, and the writer of distinct ones for an evaluation.

One call lists the situations that test the behaviour. Batches then fill them in, side by side. Each entry gets
its own situation and initials, because a model that is asked the same thing twice writes the same thing twice.
"""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from evals.checks.material import describe_agent, without_empty
from evals.prompts import prompt
from evals.simulation.world import describe_tools
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import Content

MAX_TURNS = 10  # Unless a scenario gives its own.
MAX_GOAL, MAX_FACTS, MAX_FACT, MAX_WORLD = 2000, 30, 500, 20_000
BATCH, BATCH_WITH_WORLDS = 10, 5
MOST_SITUATIONS = 50
DOCUMENTS_READ = 12_000  # Characters of knowledge that the writer of worlds is given.
ROUNDS = 3
INITIALS = "ABCDEFGHIJLMNOPRSTV"


class Scenario(BaseModel):
    """A customer's brief and a world. It reads the API's form, in which cases and results store it."""

    goal: str
    facts: list[str] = []
    personality: str | Json = "cordial"  # A built-in's key, or a `name` and a `description`.
    max_turns: int = Field(MAX_TURNS, alias="maxTurns")
    world: str | None = None

    @property
    def manner(self) -> str:
        """The personality, as the customer's model is told it."""
        if isinstance(self.personality, str):
            return prompt(f"personalities/{self.personality}")
        return f"{self.personality['name']}: {self.personality['description']}"

    @property
    def prompt_names(self) -> list[str]:
        built_in = [f"personalities/{self.personality}"] if isinstance(self.personality, str) else []
        return ["customer", *built_in, *(["world"] if self.world else [])]

    @property
    def fingerprint(self) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", " ".join([self.goal, *self.facts]).casefold()))


class Brief(Answer):
    goal: str
    facts: list[str] = Field(min_length=1, max_length=12)


class BriefInWorld(Brief):
    world: str


@dataclass
class ScenarioWriter:
    models: Models
    model: str
    content: Content
    behavior: str
    test_data: str
    date: str
    with_worlds: bool = False
    seen: set[tuple[str, ...]] = field(default_factory=set)

    @property
    def batch_size(self) -> int:
        """Worlds are long, and one answer must fit in the time that a call is given."""
        return BATCH_WITH_WORLDS if self.with_worlds else BATCH

    async def situations(self, scenario_count: int) -> list[str]:
        """A single batch needs none: the model sees all that it writes."""
        if scenario_count <= self.batch_size:
            return [""]
        count = min(MOST_SITUATIONS, math.ceil(scenario_count / 2))
        written: list[str] = await self._ask("situations", str, count, {"wanted": count})
        return written

    async def write(self, situations: Sequence[str]) -> list[Brief]:
        """A brief for each situation, unlike any written before."""
        written: dict[int, Brief] = {}
        repeated: list[str] = []
        shape = BriefInWorld if self.with_worlds else Brief
        for _ in range(ROUNDS):
            missing = [place for place in range(len(situations)) if place not in written]
            wanted = [
                without_empty({"situation": situations[place], "initials": self._initials()}) for place in missing
            ]
            request = {"date": self.date, "testData": self.test_data, "alreadyWritten": repeated, "wanted": wanted}
            for place, brief in zip(missing, await self._ask("scenarios", shape, len(missing), request), strict=True):
                scenario = Scenario(**brief.model_dump())
                is_whole = scenario.goal.strip() and (scenario.world is None or scenario.world.strip())
                if is_whole and scenario.fingerprint not in self.seen:
                    self.seen.add(scenario.fingerprint)
                    written[place] = brief
                else:
                    repeated.append(brief.goal)
            if len(written) == len(situations):
                return [written[place] for place in range(len(situations))]
        raise Failed(Failure.MODEL_ERROR, "the model keeps writing the same scenarios")

    async def _ask(self, name: str, entry: type, count: int, request: Json) -> list[Any]:
        material = without_empty({"business": self._business(), "behavior": self.behavior, **request})
        names = [name, "scenario_worlds"] if entry is BriefInWorld else [name]
        system = "\n\n".join(prompt(one, self.content.language) for one in names)
        return list(getattr(await ask(self.models, self.model, system, material, _list_of(name, entry, count)), name))

    def _business(self) -> Json:
        """A world must agree with what the agent knows, so its writer also reads the steps, samples and documents."""
        content = self.content
        if not self.with_worlds:
            return describe_agent(content)
        lengths = accumulate(len(document.text) for document in content.knowledge)
        documents = [one for one, length in zip(content.knowledge, lengths, strict=True) if length <= DOCUMENTS_READ]
        more = {"tools": describe_tools(content), "documents": {one.title: one.text for one in documents}}
        return describe_agent(content, [node.id for node in content.flow.nodes] if content.flow else []) | more

    def _initials(self) -> str:
        return "" if self.test_data else "".join(f"{letter}." for letter in random.choices(INITIALS, k=2))


@cache
def _list_of(name: str, entry: type, count: int) -> type[Answer]:
    fields: dict[str, Any] = {name: Annotated[list[entry], Field(min_length=count, max_length=count)]}  # type: ignore[valid-type]
    return create_model(name.title(), __base__=Answer, **fields)
