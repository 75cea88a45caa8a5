from collections.abc import Iterator
from dataclasses import dataclass

from raiz.common.json import storable


@dataclass(frozen=True)
class Loose:
    """JSON from Meta. What is missing or has another shape reads as empty, so one odd item never costs a batch."""

    value: object

    def __getitem__(self, key: str) -> "Loose":
        return Loose(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Loose"]:
        return map(Loose, self.value if isinstance(self.value, list) else [])

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def first(self) -> "Loose":
        return next(iter(self), Loose(None))

    def text(self, most: int = 200) -> str:
        return storable(str(self.value)[:most]) if isinstance(self.value, str | int | float) else ""

    def number(self) -> int | None:
        digits = self.text(12)
        return int(digits) if digits.isascii() and digits.isdigit() else None
