from collections.abc import Iterator
from dataclasses import dataclass

from raiz.common.json import storable


@dataclass(frozen=True)
class Payload:
    """JSON from Meta. What is missing or has another shape reads as empty, so one odd item never costs a batch."""

    value: object

    def __getitem__(self, key: str) -> "Payload":
        return Payload(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Payload"]:
        return map(Payload, self.value if isinstance(self.value, list) else [])

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def first(self) -> "Payload":
        return next(iter(self), Payload(None))

    def text(self, most: int = 200) -> str:
        return storable(str(self.value)[:most]) if isinstance(self.value, str | int | float) else ""

    def number(self) -> int | None:
        digits = self.text(12)
        return int(digits) if digits.isascii() and digits.isdigit() else None
