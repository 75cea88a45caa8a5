"""Distinct scenarios for simulated customers.

One call lists the situations that test the behaviour. Batches then fill them in, side by side. Each entry gets
its own situation and initials, because a model that is asked the same thing twice writes the same thing twice.
"""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any

from pydantic import Field, create_model

from evals.checks.material import describe_agent, without_empty
from evals.prompts import prompt
from raiz.common.json import Json
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import Content

BATCH = 10
MOST_SITUATIONS = 50
ROUNDS = 3
INITIALS = "ABCDEFGHIJLMNOPRSTV"


class Scenario(Answer):
    goal: str
    facts: list[str] = Field(min_length=1, max_length=12)

    @property
    def fingerprint(self) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", " ".join([self.goal, *self.facts]).casefold()))


@dataclass
class ScenarioWriter:
    models: Models
    model: str
    content: Content
    behavior: str
    test_data: str
    date: str
    seen: set[tuple[str, ...]] = field(default_factory=set)

    async def situations(self, scenario_count: int) -> list[str]:
        """A single batch needs none: the model sees all that it writes."""
        if scenario_count <= BATCH:
            return [""]
        count = min(MOST_SITUATIONS, math.ceil(scenario_count / 2))
        written: list[str] = await self._ask("situations", str, count, {"wanted": count})
        return written

    async def write(self, situations: Sequence[str]) -> list[Scenario]:
        """A scenario for each situation, unlike any written before."""
        written: dict[int, Scenario] = {}
        repeated: list[str] = []
        for _ in range(ROUNDS):
            missing = [place for place in range(len(situations)) if place not in written]
            wanted = [
                without_empty({"situation": situations[place], "initials": self._initials()}) for place in missing
            ]
            request = {"date": self.date, "testData": self.test_data, "alreadyWritten": repeated, "wanted": wanted}
            for place, scenario in zip(
                missing, await self._ask("scenarios", Scenario, len(missing), request), strict=True
            ):
                if scenario.goal.strip() and scenario.fingerprint not in self.seen:
                    self.seen.add(scenario.fingerprint)
                    written[place] = scenario
                else:
                    repeated.append(scenario.goal)
            if len(written) == len(situations):
                return [written[place] for place in range(len(situations))]
        raise Failed(Failure.MODEL_ERROR, "the model keeps writing the same scenarios")

    async def _ask(self, name: str, entry: type, count: int, request: Json) -> list[Any]:
        material = without_empty({"business": describe_agent(self.content), "behavior": self.behavior, **request})
        system = prompt(name, self.content.language)
        return list(getattr(await ask(self.models, self.model, system, material, _list_of(name, entry, count)), name))

    def _initials(self) -> str:
        return "" if self.test_data else "".join(f"{letter}." for letter in random.choices(INITIALS, k=2))


@cache
def _list_of(name: str, entry: type, count: int) -> type[Answer]:
    fields: dict[str, Any] = {name: Annotated[list[entry], Field(min_length=count, max_length=count)]}  # type: ignore[valid-type]
    return create_model(name.title(), __base__=Answer, **fields)
