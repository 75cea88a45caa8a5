"""What readers are given, and what they yield."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from raiz.common.json import Json


class Unreadable(Exception):
    """The file as a whole cannot be read. The text says why, and what to do."""


@dataclass(frozen=True)
class ReadOptions:
    zone: tzinfo = UTC  # Of times that name none.
    answers: Mapping[str, str] = field(default_factory=dict)  # By the key of their question.

    def ask(self, key: str, prompt: str, choices: dict[str, str], default: str | None = None) -> "ImportQuestion":
        answer = self.answers.get(key, default)
        return ImportQuestion(key, prompt, choices, answer if answer in choices else None)


@dataclass(frozen=True)
class ImportQuestion:
    """Something that the user may decide, and must if it has no answer."""

    key: str  # "business", "writtenBy", "dateOrder", "transferTool", "column.FIELD" or "role.WORD"
    prompt: str
    choices: dict[str, str]  # Each value's label.
    answer: str | None


class FilePlace(NamedTuple):
    line: int  # Or a sheet's row, or the position in a JSON array.
    part: str = ""  # The sheet, or the chat in a zip, when there are several.


class ChatLine(NamedTuple):
    """A message of a file that does not group them into conversations."""

    place: FilePlace
    role: str
    text: str
    time: datetime | None
    release: str = ""

    def body(self) -> Json:
        known = {"sentAt": self.time and self.time.isoformat(), "release": self.release}
        return {"role": self.role, "text": self.text} | {name: value for name, value in known.items() if value}


@dataclass(frozen=True)
class Found:
    place: FilePlace
    body: Json  # A conversation as the API takes it, not yet validated. It always has an `externalId`.


@dataclass(frozen=True)
class Skipped:
    place: FilePlace
    reason: str
    is_bad: bool = True  # False for what was never a message, such as a notice.


Item = ImportQuestion | Found | Skipped
