"""Records as the lines of a file."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from typing import Any

from raiz.common.json import Json, dumps

FORMULA_STARTS = ("=", "+", "-", "@")
LONGEST_CELL = 32_000  # Excel breaks a row at a cell of 32,767 UTF-16 units.
CUT = " […]"


class Csv:
    def __init__(self, columns: Sequence[str], delimiter: str) -> None:
        self._columns, self._delimiter = columns, delimiter

    def heading(self, labels: Sequence[str]) -> str:
        """Without a byte-order mark, Excel reads UTF-8 as a local code page and spoils every accent."""
        return f"\ufeff{self._row(labels)}"

    def line(self, cells: Json) -> str:
        return self._row([cells.get(column) for column in self._columns])

    def _row(self, values: Sequence[Any]) -> str:
        row = io.StringIO()
        csv.writer(row, delimiter=self._delimiter).writerow(map(self._cell, values))
        return row.getvalue()

    def _cell(self, value: Any) -> str:
        if value is None:
            return ""
        if isinstance(value, float):  # Excel splits at semicolons where the comma is the decimal mark.
            return f"{round(value, 2):g}".replace(".", "," if self._delimiter == ";" else ".")
        return as_text_cell(value) if isinstance(value, str) else dumps(value)


def as_text_cell(text: str) -> str:
    """A spreadsheet takes a cell that starts with an apostrophe for text."""
    units = text.encode("utf-16-le")
    if len(units) > 2 * LONGEST_CELL:
        text = units[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore") + CUT
    first_seen = next((character for character in text if character.isprintable() and character != " "), "")
    is_risky = unicodedata.normalize("NFKC", first_seen).startswith(FORMULA_STARTS) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_risky else text


def json_line(record: Json) -> str:
    # Some readers also break a line at these three, which JSON leaves as they are.
    return dumps(record).translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}) + "\n"
