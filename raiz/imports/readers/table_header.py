"""Finding a table's header, and which of its columns holds what."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from django.utils.translation import gettext as _

from raiz.common.json import storable
from raiz.imports.readers.items import Options, Question, Skipped
from raiz.imports.readers.words import recognised_columns

HEADER_SEARCH_ROWS = 30
MAX_COLUMNS = 200

Row = tuple[int, list[str]]  # Its line, and its cells.


@dataclass(frozen=True)
class Table:
    name: str
    rows: Callable[[], Iterator[Row | Skipped]]
    is_delimited: bool = False  # Then a stray separator can push part of a message past the last column.

    @cached_property
    def header(self) -> Row:
        """A title may come first, so this is the row that looks most like a header."""
        first_rows = [row for row in islice(self.rows(), HEADER_SEARCH_ROWS) if not isinstance(row, Skipped)]
        line, cells = max(first_rows, key=lambda row: _likeness(row[1]), default=(0, []))
        return line, [storable(cell.strip()) for cell in cells[:MAX_COLUMNS]]

    @property
    def likeness(self) -> tuple[int, int]:
        return _likeness(self.header[1])


def column_questions(header: list[str], options: Options) -> list[Question]:
    known = recognised_columns(header)
    headings = {heading: heading for heading in header if heading}
    required = {
        "conversation": _("Which column tells one conversation from another?"),
        "role": _("Which column says who wrote the message?"),
        "text": _("Which column holds the message?"),
    }
    optional = {
        "date": _("Which column holds the date?"),
        "time": _("Which column holds the time, if it is apart?"),
        "name": _("Which column holds the contact's name?"),
        "phone": _("Which column holds the contact's phone?"),
    }
    if "phone" in known and "conversation" not in known:
        known["conversation"] = known["phone"]
    if "time" in known and "date" not in known:
        known["date"] = known.pop("time")
    return [
        *(options.ask(f"column.{field}", prompt, headings, known.get(field)) for field, prompt in required.items()),
        *(
            options.ask(f"column.{field}", prompt, {"": _("No column"), **headings}, known.get(field, ""))
            for field, prompt in optional.items()
        ),
    ]


def _likeness(cells: list[str]) -> tuple[int, int]:
    """How many headings are known, if more than chance would give, and then how many cells are filled."""
    known = len(recognised_columns([cell[:100] for cell in cells[:MAX_COLUMNS]]))
    return known if known > 1 else 0, sum(1 for cell in cells if cell.strip())
