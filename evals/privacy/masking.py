"""Replaces a contact's personal data with labels. The same value always gets the same label, so a judge can
still tell whether the agent used the document that the patient gave."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from evals.checks.material import DATA_HEADING, with_data
from raiz.common.json import dumps
from raiz.common.text import plain
from raiz.llm.calls import Allowance, Call, ModelSays, UserSays
from raiz.llm.client import Models

NOT_NAMES = {"del", "las", "los", "dos", "das", "van", "von", "the"}
NATIONAL_DIGITS = 10  # A phone is the same with or without its country code.
LEAST_DIGITS = 7
FIELD_NAME = re.compile(r"[a-z][A-Za-z_]*")
LABEL = re.compile(r"\[(?:name|email|phone|document|number) \d+\]")
PRICE = re.compile(r"[$€]\s?\d[\d.,]*|\d[\d.,]{0,20}\s?(?:pesos|soles|euros|d[oó]lares|COP|MXN|USD)\b")
FINDS = re.compile(
    r"""
      (?P<email> (?<![\w.+-]) [\w.+-]{1,64} @ [\w-]+ (?:\.[\w-]+)+ )
    | (?P<kept>  # Dates, times and prices have as many digits as a document, and the judge needs them.
          \d{4}-\d\d-\d\d (?:T[\d:.]+)? | \d\d?[-./]\d\d?[-./](?:19|20)\d\d \b | \d\d?:\d\d
        | PRICE )
    | (?P<document> \b [A-Z]{4}\d{6}[A-Z0-9]{3,8} \b )  # Mexico's CURP and RFC
    | (?P<number> \b \d{1,3} (?:,\d{3}){2,} \b | \+? \(? \d (?: \)? [ .-]? \(? \d (?!\d?:\d\d) )* )
    | (?P<word> [^\W\d_]+ )
    """.replace("PRICE", PRICE.pattern),
    re.VERBOSE,
)


class Mask:
    """For one conversation."""

    def __init__(self, contact: Mapping[str, str | None]) -> None:
        words = re.findall(r"[^\W\d_]{3,}", plain(contact.get("name") or ""))
        self._names = set(words) - NOT_NAMES
        self._phone = _digits(contact.get("phone") or "")
        self._labels: dict[str, str] = {}
        self._prices: set[str] = set()

    def __call__(self, value: Any) -> Any:
        """Mask any JSON value. An amount that is marked as a price anywhere in it stays everywhere."""
        self._prices.update(map(_digits, PRICE.findall(str(value))))
        return self._mask(value)

    def found_in(self, texts: Iterable[str]) -> set[str]:
        """The personal data in these texts, as labels."""
        return {label for text in texts for label in LABEL.findall(self(text))}

    def _mask(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key if FIELD_NAME.fullmatch(key) else self._mask(key): self._mask(value[key]) for key in value}
        if isinstance(value, list | tuple):
            return [self._mask(part) for part in value]
        if isinstance(value, int | float) and value % 1 == 0 and abs(value) >= 10 ** (LEAST_DIGITS - 1):
            return value if _digits(digits := str(int(value))) in self._prices else self._mask(digits)
        return FINDS.sub(self._replace, value) if isinstance(value, str) else value

    def _replace(self, found: re.Match[str]) -> str:
        text = found[0]
        match found.lastgroup:
            case "email" | "document" as kind:
                return self._label(kind, text.casefold())
            case "number":
                return " ".join(map(self._replace_number, _numbers_in(text)))
            case "word" if self._names and plain(text) in self._names:
                return self._label("name", plain(text))
        return text

    def _replace_number(self, text: str) -> str:
        if len(digits := _digits(text)) < LEAST_DIGITS or digits in self._prices:
            return text
        return self._label("phone" if digits == self._phone or text.startswith("+") else "number", digits)

    def _label(self, kind: str, value: str) -> str:
        return self._labels.setdefault(value, f"[{kind} {len(self._labels) + 1}]")


@dataclass
class MaskedModels:
    """Masks the JSON that a judge is given, on its way out."""

    models: Models
    mask: Mask

    def turn_timeout_for(self, model: str) -> float:
        return self.models.turn_timeout_for(model)

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays:
        instructions, _, data = call.system.partition(DATA_HEADING)
        # The system message is masked first, so that its labels are the same for every conversation.
        shared, *own = self.mask([json.loads(data or "{}"), *(json.loads(entry.text) for entry in call.entries)])
        system = with_data(instructions, shared) if data else instructions
        entries = [UserSays(dumps(material)) for material in own]
        return await self.models.complete(replace(call, system=system, entries=entries), allowance)


def _numbers_in(run: str) -> list[str]:
    """A space joins the groups of one phone, but not a whole number to its neighbour."""
    numbers: list[list[str]] = []
    for group in run.split(" "):
        if not numbers or _is_whole(numbers[-1][-1]) or (_is_whole(group) and _is_whole("".join(numbers[-1]))):
            numbers.append([])
        numbers[-1].append(group)
    return [" ".join(groups) for groups in numbers]


def _is_whole(text: str) -> bool:
    return len(_digits(text)) >= LEAST_DIGITS


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)[-NATIONAL_DIGITS:]
