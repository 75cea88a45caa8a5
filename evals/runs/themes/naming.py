"""Groups weak conversations by what went wrong: one call names the themes, and others sort batches into them."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, create_model

from evals.checks.masking.mask import Mask
from evals.prompts import prompt
from raiz.llm.client import Models
from raiz.llm.structured import Answer, ask

MAX_THEMES = 6
READ_AT_ONCE = 25
REASONS_EACH = 2
REASON_LENGTH = 300
NAME_LENGTH = 120
EXPECTATION_LENGTH = 600


class Idea(Answer):
    name: str
    expectation: str

    @property
    def is_usable(self) -> bool:
        text = f"{self.name}\n{self.expectation}"
        fits = 0 < len(self.name.strip()) <= NAME_LENGTH and 0 < len(self.expectation.strip()) <= EXPECTATION_LENGTH
        return fits and Mask({})(text) == text and "[" not in text


class Ideas(Answer):
    themes: list[Idea] = Field(min_length=1, max_length=MAX_THEMES)


async def name_themes(models: Models, judge: str, language: str, conversations: Sequence[Sequence[str]]) -> list[Idea]:
    """`conversations` holds the judge's reasons for each, worst first. An evenly spaced sample of them is read."""
    sample = conversations[:: math.ceil(len(conversations) / READ_AT_ONCE)]
    material = {"conversations": [_shortened(reasons) for reasons in sample]}

    def is_usable(ideas: Ideas) -> bool:
        return all(idea.is_usable for idea in ideas.themes)

    ideas = await ask(models, judge, prompt("themes", language), material, Ideas, accept=is_usable)
    return list({idea.name.strip().casefold(): idea for idea in ideas.themes}.values())


async def sort_into(
    models: Models, judge: str, themes: Sequence[Idea], batch: Sequence[Sequence[str]]
) -> list[int | None]:
    """For each conversation, the index of its theme. The schema has a property for each, so none can be skipped."""
    conversations = {f"c{number}": _shortened(reasons) for number, reasons in enumerate(batch, 1)}
    fields: dict[str, Any] = dict.fromkeys(conversations, (Annotated[int, Field(ge=0, le=len(themes))], ...))
    numbered = [{"number": number, **theme.model_dump()} for number, theme in enumerate(themes, 1)]
    shape = create_model("Sorting", __base__=Answer, **fields)
    chosen = await ask(
        models, judge, prompt("theme_sorting"), {"themes": numbered, "conversations": conversations}, shape
    )
    return [number - 1 if number else None for _, number in chosen]


def _shortened(reasons: Sequence[str]) -> list[str]:
    return [reason[:REASON_LENGTH] for reason in reasons[:REASONS_EACH]]
