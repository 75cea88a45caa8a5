"""A model call and its answer, in a form that is no provider's own."""

import contextlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from raiz.common.json import Json


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0  # The part of the input that the provider's cache served.
    output_tokens: int = 0  # Reasoning included.
    cache_write_tokens: int = 0  # The part of the input that was written to that cache.

    @property
    def is_uncounted(self) -> bool:
        """Whether the server answered and reported no tokens."""
        return bool(self.calls) and not self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
        )


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class ToolRequest:
    id: str
    name: str
    arguments: str  # As the model wrote them, so not always JSON.


@dataclass(frozen=True)
class UserSays:
    text: str


@dataclass(frozen=True)
class ModelSays:
    text: str  # Never holds the model's reasoning.
    tool_requests: Sequence[ToolRequest] = ()
    is_cut_off: bool = False
    is_refusal: bool = False  # The provider declined to answer. `text` then holds its words, if it gave any.
    # The provider's own message. Within a turn it wants that back, with its reasoning and signatures untouched.
    native: object = field(default=None, compare=False, repr=False)
    usage: Usage = field(default=Usage(), compare=False, repr=False)  # Of the call that it answers.


@dataclass(frozen=True)
class ToolSays:
    request_id: str
    text: str


Entry = UserSays | ModelSays | ToolSays


@dataclass(frozen=True)
class Call:
    model: str
    system: str  # The same from call to call, so that a provider's cache can serve it.
    entries: Sequence[Entry]
    tools: Sequence[ToolSpec] = ()
    schema: Json | None = None
    reasoning_effort: str | None = None
    situation: str = ""  # The end of the system message, for what changes between calls: the step and the clock.

    @property
    def whole_system(self) -> str:
        return f"{self.system}\n\n{self.situation}" if self.situation else self.system


@dataclass(frozen=True)
class Speech:
    """Audio to transcribe."""

    model: str
    audio: bytes
    media_type: str
    language: str | None = None


@dataclass
class Allowance:
    """Time to spend on answers. Waiting for a slot, and attempts that the provider failed, are not charged."""

    seconds: float
    spent: float = 0

    @property
    def left(self) -> float:
        return max(0, self.seconds - self.spent)


REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)
FENCED = re.compile(r"```(?:json)?(.*)```", re.IGNORECASE | re.DOTALL)


def without_reasoning(text: str) -> str:
    """Some servers leave reasoning in the text, in tags. The opening tag may be missing, and so may the closing one."""
    kept: list[str] = []
    is_inside, position = False, 0
    for tag in REASONING_TAG.finditer(text):
        if not is_inside:
            kept = [] if tag[1] else [*kept, text[position : tag.start()]]
        is_inside, position = not tag[1], tag.end()
    return "".join([*kept, "" if is_inside else text[position:]]).strip() if position else text


def json_in(text: str) -> str:
    """A structured answer without the reasoning before it or a fence around it. JSON amid prose is not looked for."""
    # Cut only where the rest is whole: a judge may quote a reasoning tag inside its answer.
    closings = [tag.end() for tag in REASONING_TAG.finditer(text) if tag[1]]
    for start in dict.fromkeys([0, *closings[:1], *closings[-1:]]):
        rest = text[start:].strip()
        rest = fenced[1] if (fenced := FENCED.fullmatch(rest)) else rest
        with contextlib.suppress(ValueError, RecursionError):
            json.loads(rest)
            return rest
    return without_reasoning(text)
