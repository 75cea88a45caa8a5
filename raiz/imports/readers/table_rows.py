"""A table's rows, as messages. A row holds one message, a question with its answer, or an entry of a chat log."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from django.utils.translation import gettext as _

from raiz.common.json import UNSTORABLE
from raiz.imports.readers.columns import ImportedTable
from raiz.imports.readers.dates import joined_stamp
from raiz.imports.readers.items import FilePlace, Skipped
from raiz.imports.readers.source import damaged_text
from raiz.imports.readers.words import recognised_roles, role_word

ASKED, ANSWERED, LOGGED = "user", "assistant", "log"  # The role words of rows that have no column for one.
UNDELIVERED = {"failed", "undelivered", "canceled"}  # Twilio's statuses.
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)  # How a spreadsheet shortens a long number.
ROUNDED_AND_SAVED = re.compile(r"[1-9]\d{5}0{5,}")
# What Twilio, WhatsApp's own ids and number formats add.
AROUND_A_PHONE = re.compile(r"^whatsapp:|^'|@(s\.whatsapp\.net|c\.us)$|(?<=\d{7})[.,]0$")

# What spreadsheets and databases write for a missing value. As an id, it would gather strangers into one chat.
NO_VALUE = re.compile(r"nan|null|none|undefined|n/a|\\N|#[¿¡]?[A-Z/0]+[!?]|#N/[AD]", re.IGNORECASE)

Cells = dict[str, str]  # By field.


class RoundedNumber(Exception):
    """Digits that told contacts apart are gone. The text says where, and what to do."""

    def __init__(self, field: str, value: str, line: int) -> None:
        message = _(
            "Line %(line)s has %(value)s: a spreadsheet rounded this number, so contacts can no longer be told apart. "
            "Export the file again with that column as text, or choose another column."
        )
        super().__init__(message % {"line": line, "value": value})
        self.field = field


class Written(NamedTuple):
    """A message, as its row has it."""

    place: FilePlace
    conversation: str
    word: str  # For its role.
    text: str
    stamp: str
    name: str
    phone: str
    serial: str
    release: str


def messages(table: ImportedTable, columns: dict[str, str]) -> Iterator[Written | Skipped]:
    """`columns` has the heading of each field. Raises RoundedNumber."""
    header_line, header = table.header
    if not set(columns.values()) <= {*header, ""}:
        if any(header):
            yield Skipped(FilePlace(header_line, table.name), _("This sheet has other columns."), is_bad=False)
        return
    above: Cells = {}
    fills_down = None  # Found out at the first row that needs it, as it takes another reading.
    for row in _rows(table, columns):
        if isinstance(row, Skipped):
            above = {}  # It may have begun another contact's conversation.
            yield row
            continue
        place, cells = row
        if cells["conversation"]:
            above = cells
        elif above:
            fills_down = _has_ids_on_first_rows(table, columns) if fills_down is None else fills_down
            if fills_down:
                cells |= {field: cells[field] or above[field] for field in ("conversation", "name", "phone")}
        yield from _in_row(place, cells, columns)


def _rows(table: ImportedTable, columns: dict[str, str]) -> Iterator[tuple[FilePlace, Cells] | Skipped]:
    header_line, header = table.header
    positions = {field: header.index(heading) for field, heading in columns.items() if heading}
    empty = dict.fromkeys(columns, "")
    for row in table.rows():
        if isinstance(row, Skipped):
            yield row
            continue
        place, written = FilePlace(row[0], table.name), list(map(str.strip, row[1]))
        if place.line <= header_line or not any(written) or written == header:
            continue
        cells = empty | {field: written[at] for field, at in positions.items() if at < len(written)}
        if UNSTORABLE.search("".join(cells.values())):
            yield Skipped(place, damaged_text())
        elif table.is_delimited and any(written[len(header) :]):
            yield Skipped(place, _("It has more cells than the header. Put its message in quotation marks."))
        else:
            yield place, cells


def _has_ids_on_first_rows(table: ImportedTable, columns: dict[str, str]) -> bool:
    """Otherwise an empty id is a gap in a table that gives every row one, and the row could be anybody's."""
    ids = (row[1]["conversation"] for row in _rows(table, columns) if not isinstance(row, Skipped))
    seen, repeats, gaps = set[int](), 0, 0
    for previous, current in pairwise(ids):
        if current and current == previous:
            return False
        seen.add(hash(previous))
        repeats += bool(current) and hash(current) in seen
        gaps += not current
    return gaps > repeats


def _in_row(place: FilePlace, cells: Cells, columns: dict[str, str]) -> Iterator[Written | Skipped]:
    word = role_word(cells["role"]) if columns["role"] else ASKED if columns["answer"] else LOGGED
    said = [(word, text) for word, text in [(word, cells["text"]), (ANSWERED, cells["answer"])] if text]
    if columns["recipient"]:  # A carrier's log: the contact is whichever end the business is not.
        is_inbound = recognised_roles([word]).get(word) == "contact"
        cells["conversation"] = cells["phone"] = _phone(cells["conversation" if is_inbound else "recipient"])
    for field in ("conversation", "phone"):
        if ROUNDED.fullmatch(cells[field]):
            raise RoundedNumber(field, cells[field], place.line)
    written_id = cells["conversation"]
    for field in ("conversation", "name", "phone", "release"):
        if cells[field] and NO_VALUE.fullmatch(cells[field]):
            cells = cells | {field: ""}
    phone = _phone(cells["phone"])
    if not said:
        yield Skipped(place, _("The message is empty."), is_bad=False)
    elif columns["recipient"] and cells["status"].lower() in UNDELIVERED:
        yield Skipped(place, _("It was never delivered."), is_bad=False)
    elif written_id and not cells["conversation"]:
        reason = _("Its cell under %(heading)r says %(value)s, which is a mark for a missing value.")
        yield Skipped(place, reason % {"heading": columns["conversation"], "value": written_id})
    elif empty := [field for field in ("conversation", "role") if columns[field] and not cells[field]]:
        yield Skipped(place, _("Its cell under %(heading)r is empty.") % {"heading": columns[empty[0]]})
    elif columns["conversation"] == columns["phone"] and ROUNDED_AND_SAVED.fullmatch(phone):
        yield Skipped(place, str(RoundedNumber("phone", phone, place.line)))
    else:
        stamp = joined_stamp(cells["date"], cells["time"])
        details = stamp, cells["name"], phone, cells["serial"], cells["release"]
        for word, text in said:
            yield Written(place, cells["conversation"], word, text, *details)


def _phone(written: str) -> str:
    return written and AROUND_A_PHONE.sub("", written)
