"""Replaces a contact's personal data with labels. The same value always gets the same label, so a judge can
still tell whether the agent used the document that the patient gave."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from raiz.common.json import dumps
from raiz.common.text import plain
from raiz.llm.calls import Allowance, Call, ModelSays, UserSays
from raiz.llm.client import Models

NOT_NAMES = {"del", "las", "los", "dos", "das", "van", "von", "the"}
NATIONAL_DIGITS = 10  # A phone is the same with or without its country code.
LEAST_DIGITS = 7
FINDS = re.compile(
    r"""
      (?P<email> (?<![\w.+-]) [\w.+-]{1,64} @ [\w-]+ (?:\.[\w-]+)+ )
    | (?P<kept>  # Dates, times and prices have as many digits as a document, and the judge needs them.
          \d{4}-\d\d-\d\d (?:T[\d:.]+)? | \d\d?[-./]\d\d?[-./](?:19|20)\d\d \b | \d\d?:\d\d
        | [$€] \s? \d[\d.,]* | \d[\d.,]{0,20} \s? (?:pesos|soles|euros|d[oó]lares|COP|MXN|USD) \b )
    | (?P<document> \b [A-Z]{4}\d{6}[A-Z0-9]{3,8} \b )  # Mexico's CURP and RFC
    | (?P<number> \+? \(? \d (?: \)? [ .-]? \(? \d (?!\d?:\d\d) )* )
    | (?P<word> [^\W\d_]+ )
    """,
    re.VERBOSE,
)


class Mask:
    """For one conversation."""

    def __init__(self, contact: Mapping[str, str | None]) -> None:
        words = re.findall(r"[^\W\d_]{3,}", plain(contact.get("name") or ""))
        self._names = set(words) - NOT_NAMES
        self._phone = _digits(contact.get("phone") or "")
        self._labels: dict[str, str] = {}

    def __call__(self, value: Any) -> Any:
        """Mask any JSON value."""
        if isinstance(value, dict):
            return {key: self(part) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [self(part) for part in value]
        if isinstance(value, int) and abs(value) >= 10 ** (LEAST_DIGITS - 1):
            return self(str(value))
        return FINDS.sub(self._replace, value) if isinstance(value, str) else value

    def _replace(self, found: re.Match[str]) -> str:
        text = found[0]
        match found.lastgroup:
            case "email" | "document" as kind:
                return self._label(kind, text.casefold())
            case "number" if len(digits := _digits(text)) >= LEAST_DIGITS:
                return self._label("phone" if digits == self._phone or text.startswith("+") else "number", digits)
            case "word" if self._names and plain(text) in self._names:
                return self._label("name", plain(text))
        return text

    def _label(self, kind: str, value: str) -> str:
        return self._labels.setdefault(value, f"[{kind} {len(self._labels) + 1}]")


@dataclass
class MaskedModels:
    """Masks the JSON that a judge is given, on its way out."""

    models: Models
    mask: Mask
    turn_timeout: float

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays:
        entries = [UserSays(dumps(self.mask(json.loads(entry.text)))) for entry in call.entries]
        return await self.models.complete(replace(call, entries=entries), allowance)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)[-NATIONAL_DIGITS:]
