"""Replaces a contact's personal data with labels. The same value always gets the same label, so a judge can
still tell whether the agent used the document that the patient gave."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from evals.checks.masking.digits import LEAST_DIGITS, find_numbers, national
from evals.checks.masking.names import NEARBY, find_names, folded, name_words, words_in
from evals.checks.material import DATA_HEADING, with_data
from raiz.common.json import dumps
from raiz.common.text import plain
from raiz.llm.calls import Allowance, Call, ModelSays, UserSays
from raiz.llm.client import Models

FIELD_NAME = re.compile(r"[a-z][A-Za-z_]*")
LABEL = re.compile(r"\[(?:name|email|phone|document|number) \d+\]")
EMAIL = re.compile(r"(?<![\w.+\u0300-\u036f-])[\w.+\u0300-\u036f-]{1,64}@[\w-]+(?:\.[\w-]+)+")
MEXICAN_ID = re.compile(r"\b[A-ZÑ]{4}\d{6}[A-Z0-9]{3,8}\b", re.IGNORECASE)  # CURP and RFC.
SIX_DIGITS = re.compile(r"\d{6}")

# What the words before a number, or the name of its field, say that it is.
_FILLER = r"(?:[\W_]|\b(?:es|son|de|del|no|nro|numero|is)\b)*$"
SAID_PERSONAL = re.compile(
    r"(?<![a-z])(?:c\.?c|c\.?e|ti|ci|hc|dni|rut|cpf|nss|cedula|documento?|identificacion|pasaporte|cel|celular|tel)"
    + _FILLER
)
SAID_PUBLIC = re.compile(
    r"(?:[$€]|(?<![a-z])(?:cop|mxn|usd|precio|price|valor|vale|cuesta|costo|cost|total|monto|amount|tarifa|copago"
    r"|reserva|booking|confirmacion|confirmation|radicado|folio|autorizacion|codigo|code))" + _FILLER
)
CODE_PREFIX = re.compile(r"\b[A-Z]{2,6}-$")
CURRENCY = re.compile(r"(?:[.,]\d\d)?\s?(?:€|(?:pesos|soles|euros|d[oó]lares|cop|mxn|usd)\b)", re.IGNORECASE)
ROUND_AMOUNT = re.compile(r"\d{4,6}000")
TOLL_FREE = re.compile(r"(?:0?1|0)?800\d{7}|0800\d{4,5}|600\d{7}")  # Such as a crisis line.


class Datum(NamedTuple):
    start: int
    end: int
    kind: str
    value: str


class Mask:
    """For one conversation."""

    def __init__(self, contact: Mapping[str, str | None]) -> None:
        self.names = name_words(contact.get("name") or "")
        self._phone = national(contact.get("phone") or "")
        self._labels: dict[str, str] = {}
        self._spared: set[str] = set()
        self._public: set[str] = set()
        self._personal = {self._phone}

    def __call__(self, value: Any) -> Any:
        """Mask any JSON value. A number that reads as a price or a booking code anywhere in it stays everywhere."""
        for field, text in _texts(value):
            self._classify_numbers(field, text)
        return self._mask(value)

    def spare(self, values: Iterable[str]) -> None:
        """Never mask these, from `values_in`."""
        self._spared.update(values)

    def found_in(self, texts: Iterable[str]) -> set[str]:
        """The personal data in these texts, as labels."""
        return {label for text in texts for label in LABEL.findall(self(text))}

    def _classify_numbers(self, field: str, text: str) -> None:
        for start, end, digits in find_numbers(text, self._phone):
            before = text[max(0, start - NEARBY) : start]
            said = plain(before or field)
            if SAID_PERSONAL.search(said):
                self._personal.add(digits)
            elif (
                SAID_PUBLIC.search(said)
                or CODE_PREFIX.search(before)
                or CURRENCY.match(text, end)
                or ROUND_AMOUNT.fullmatch(digits)
                or TOLL_FREE.fullmatch(digits)
            ):
                self._public.add(digits)

    def _mask(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._mask_text(value)
        if isinstance(value, dict):
            return {key if FIELD_NAME.fullmatch(key) else self._mask(key): self._mask(value[key]) for key in value}
        if isinstance(value, list | tuple):
            return [self._mask(part) for part in value]
        digits = _long_integer(value)
        return masked if digits and (masked := self._mask_text(digits)) != digits else value

    def _mask_text(self, text: str) -> str:
        names = (Datum(*word.span(), "name", folded(word[0])) for word in find_names(text, self.names))
        pieces, done = [], 0
        for datum in sorted([*_find_values(text, self._phone), *names], key=lambda one: (one.start, -one.end)):
            if datum.start >= done:  # A name or a number may be part of an email.
                pieces += [text[done : datum.start], self._label(datum) or text[datum.start : datum.end]]
                done = datum.end
        return "".join([*pieces, text[done:]])

    def _label(self, datum: Datum) -> str | None:
        if datum.value in self._spared or (datum.value in self._public and datum.value not in self._personal):
            return None
        return self._labels.setdefault(datum.value, f"[{datum.kind} {len(self._labels) + 1}]")


@dataclass
class MaskedModels:
    """Masks the JSON that a judge is given, on its way out. The clinic's own phones, emails and prices stay."""

    models: Models
    mask: Mask

    def turn_timeout_for(self, model: str) -> float:
        return self.models.turn_timeout_for(model)

    async def complete(self, call: Call, allowance: Allowance) -> ModelSays:
        instructions, _, data = call.system.partition(DATA_HEADING)
        materials = [json.loads(entry.text) for entry in call.entries]
        values, words = _read_shared(data)
        self.mask.spare(values)
        for material in materials:
            self.mask.spare(_written_by_the_team(material))
        # A doctor may share the patient's name, and must read the same in the instructions and in the conversation.
        system = with_data(instructions, self.mask(json.loads(data))) if self.mask.names & words else call.system
        entries = [UserSays(dumps(material)) for material in self.mask(materials)]
        return await self.models.complete(replace(call, system=system, entries=entries), allowance)


def values_in(value: Any) -> set[str]:
    """The emails, documents and numbers in any JSON value."""
    return {datum.value for _field, text in _texts(value) for datum in _find_values(text)}


@lru_cache(maxsize=16)
def _read_shared(data: str) -> tuple[set[str], frozenset[str]]:
    """The values and the words of a system message, which describes the agent and is the same for a whole run."""
    shared = json.loads(data or "{}")
    return _with_local_forms(values_in(shared)), words_in(" ".join(text for _field, text in _texts(shared)))


def _written_by_the_team(material: Mapping[str, Any]) -> set[str]:
    """Feedback may quote the patient, so only what it adds to the conversation counts."""
    own = _with_local_forms(values_in([material.get("agent"), material.get("steps")]))
    if added := values_in(material.get("feedback")):
        added -= values_in([material.get("history"), material.get("reply")])
    return own | added


def _with_local_forms(values: set[str]) -> set[str]:
    """A phone is often given without its area code."""
    return values | {value[-length:] for value in values if value.isdigit() for length in (7, 8)}


def _find_values(text: str, own_phone: str = "") -> Iterator[Datum]:
    if "@" in text:
        yield from (Datum(*found.span(), "email", plain(found[0])) for found in EMAIL.finditer(text))
    if SIX_DIGITS.search(text):
        yield from (Datum(*found.span(), "document", found[0].upper()) for found in MEXICAN_ID.finditer(text))
    for start, end, digits in find_numbers(text, own_phone):
        yield Datum(start, end, "phone" if digits == own_phone or text[start] == "+" else "number", digits)


def _texts(value: Any, field: str = "") -> Iterator[tuple[str, str]]:
    """Each text of a JSON value, with the name of its field."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, key)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(inner, field)
    elif text := value if isinstance(value, str) else _long_integer(value):
        yield field, text


def _long_integer(value: object) -> str | None:
    if isinstance(value, int | float) and value % 1 == 0 and abs(value) >= 10 ** (LEAST_DIGITS - 1):
        return str(int(value))
    return None
