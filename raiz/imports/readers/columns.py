"""Finding a table's header, and which of its columns holds what."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from django.utils.translation import gettext as _

from raiz.common.json import storable
from raiz.imports.readers.items import ImportQuestion, ReadOptions, Skipped
from raiz.imports.readers.words import COLUMNS, recognised_columns

HEADER_SEARCH_ROWS = 30
MAX_COLUMNS = 200

Row = tuple[int, list[str]]  # Its line, and its cells.


@dataclass(frozen=True)
class ImportedTable:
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

    def holds_json(self, heading: str) -> bool:
        """Whether at least half of the first cells under a heading are JSON objects, as in n8n's chat memory."""
        line, header = self.header
        at = header.index(heading)
        rows = (row for row in islice(self.rows(), 2 * HEADER_SEARCH_ROWS) if not isinstance(row, Skipped))
        cells = ("".join(cells[at : at + 1]).strip() for number, cells in rows if number > line)
        are_objects = [cell.startswith('{"') for cell in cells if cell]
        return 2 * sum(are_objects) >= len(are_objects) > 0


def column_questions(table: ImportedTable, options: ReadOptions) -> list[ImportQuestion]:
    """Which column holds each field. The fields that are asked for depend on how the table is laid out."""
    header = table.header[1]
    known = recognised_columns(header)
    chosen = {field: options.answers[key] for field in COLUMNS if (key := f"column.{field}") in options.answers}
    if "time" in known and "date" not in known:
        known["date"] = known.pop("time")
    prompts = {
        "conversation": _("Which column tells one conversation from another?"),
        "role": _("Which column says who wrote the message?"),
        "text": _("Which column holds the message?"),
        "answer": _("Which column holds the answer, if each row has both sides?"),
        "recipient": _("Which column holds the number that the message went to?"),
        "date": _("Which column holds the date?"),
        "time": _("Which column holds the time, if it is apart?"),
        "name": _("Which column holds the contact's name?"),
        "phone": _("Which column holds the contact's phone?"),
    }
    required, unasked = {"conversation", "role", "text"}, {"answer", "recipient"}
    has_id = "conversation" in known or "phone" in known
    if chosen.get("recipient") or (not has_id and known.keys() >= {"sender", "recipient", "direction"}):
        prompts["conversation"] = _("Which column holds the number that the message came from?")
        known |= {"conversation": known.get("sender", ""), "role": known.get("direction", "")}
        unasked = {"answer", "phone"}
    elif chosen.get("answer") or (known.keys() >= {"question", "answer"} and _lacks_roles(known, chosen)):
        known["text"] = known.get("question", "")
        required, unasked = {"text"}, {"role", "recipient"}
    elif not (chosen.get("role") or "role" in known):
        text = chosen.get("text") or known.get("text")
        is_log = text and text in header and table.holds_json(text)
        unasked = {"role", "answer", "recipient"} if is_log else {"recipient"}
        known.pop("answer", None)
    if known.get("name") in (known.get("text"), *(chosen.get(field) for field in ("text", "role"))):
        known.pop("name", None)
    known.setdefault("conversation", known.get("phone", ""))
    headings = {heading: heading for heading in header if heading}
    optional = {"": _("No column"), **headings}
    return [
        options.ask(f"column.{field}", prompt, headings if field in required else optional, known.get(field, ""))
        for field, prompt in prompts.items()
        if field not in unasked
    ]


def columns_of(table: ImportedTable, questions: list[ImportQuestion]) -> dict[str, str]:
    """The heading of every field, once the questions have answers. It is empty for a field with no column."""
    known = recognised_columns(table.header[1])
    columns = dict.fromkeys(COLUMNS, "")
    columns |= {question.key.removeprefix("column."): question.answer or "" for question in questions}
    return columns | {
        "status": known.get("status", "") if columns["recipient"] else "",
        "release": known.get("release", ""),
        "serial": "" if columns["role"] or columns["answer"] else known.get("serial", ""),
    }


def _lacks_roles(known: dict[str, str], chosen: dict[str, str]) -> bool:
    """Beside a question and its answer, a heading such as "Origen" or "Tipo" is not about who wrote."""
    if chosen.get("role") or "answer" in chosen:
        return False
    return "role" not in known or "text" not in known


def _likeness(cells: list[str]) -> tuple[int, int]:
    """How many headings are known, if more than chance would give, and then how many cells are filled."""
    known = len(set(recognised_columns([cell[:100] for cell in cells[:MAX_COLUMNS]]).values()))
    return known if known > 1 else 0, sum(1 for cell in cells if cell.strip())
