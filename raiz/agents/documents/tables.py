"""Price lists and other tables, as Markdown with a row on each line."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

import anydoc
from django.utils.translation import gettext as _

from raiz.agents.documents.limits import check_unpacked, joined, refusal, text_of, too_complex

SEPARATORS = ";\t|,"  # Of those that fit a file equally the first wins, as prices and lists hold commas.
HEADER_SEARCH_ROWS = 30

Row = list[str]


def table_lines(cells: Iterable[Row]) -> Iterator[str]:
    """Rows above the header are a title. Empty rows and columns are left out."""
    rows = [row for row in cells if any(map(str.strip, row))]
    header = _header_position(rows)
    if header and _are_groups(rows[header - 1], rows[header]):
        header -= 1
        rows[header : header + 2] = [_under_groups(rows[header], rows[header + 1])]
    yield from (" ".join(" ".join(row).split()) for row in rows[:header])
    used = sorted({column for row in rows[header:] for column, text in enumerate(row) if text.strip()})
    for number, row in enumerate(rows[header:]):
        texts = [" ".join(row[column].split()).replace("|", r"\|") if column < len(row) else "" for column in used]
        yield f"| {' | '.join(texts)} |" if used[1:] else texts[0]
        if number == 0 and used[1:] and rows[header + 1 :]:
            yield "|" + " --- |" * len(used)


def _header_position(rows: list[Row]) -> int:
    """The first row that fills more than half as many cells as the fullest, or a fuller row of words below it."""
    filled = [sum(1 for text in row if text.strip()) for row in rows[:HEADER_SEARCH_ROWS]]
    first = next((position for position, count in enumerate(filled) if 2 * count > max(filled)), 0)
    if not filled[first + 2 :]:
        return first
    # An empty corner is no sign of groups: a header leaves one above the rows' names.
    corner = next((column for column, text in enumerate(rows[first]) if text.strip()), 0)
    below = rows[first + 1]
    only_groups = sum(1 for text in below[corner:] if text.strip()) > filled[first] and not re.search(r"\d", str(below))
    return first + 1 if only_groups else first


def _are_groups(above: Row, header: Row) -> bool:
    """Whether only the row above tells some headings apart, as "Private" and "Insured" over two "Adult"."""
    headings = [text.strip() for text in header if text.strip()]
    return len(set(headings)) < len(headings) and sum(1 for text in above if text.strip()) > 1


def _under_groups(groups: Row, header: Row) -> Row:
    """Each heading, after the name of its group. A group reaches as far as the next."""
    headings, group = [], ""
    for above, heading in zip_longest(groups, header, fillvalue=""):
        group = above.strip() or (group if heading.strip() else "")
        headings.append(heading if heading == group else f"{group} {heading}")
    return headings


def read_csv(data: bytes) -> Iterator[str]:
    text = joined([text_of(data)])

    def rows(separator: str, *, strict: bool = False) -> Iterator[Row]:
        return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)

    def fit(separator: str) -> int:
        """How many of the first rows it cuts into the same number of cells."""
        widths = [len(row) for row in islice(rows(separator), HEADER_SEARCH_ROWS) if len(row) > 1]
        return max(map(widths.count, widths), default=0)

    table: list[Row] = []
    try:
        for row in rows(max(SEPARATORS, key=fit), strict=True):
            table.append([] if not table and row and row[0].startswith("sep=") else row)  # Excel's hint is not a row.
    except csv.Error:
        message = _("A quotation mark in row %(row)s is not closed, or a cell is too long. Correct it, and try again.")
        raise refusal(message % {"row": len(table) + 1}) from None
    header = _header_position(table)
    for number, row in enumerate(table[header:], header + 1):
        if any(row[len(table[header]) :]):  # An unquoted "45,000" would leave a price of 45.
            message = _("Row %(row)s has more cells than the header. Put texts that hold commas in quotation marks.")
            raise refusal(message % {"row": number})
    return table_lines(table)


def read_workbook(data: bytes) -> Iterator[str]:
    """Cells read as Excel shows them. Hidden sheets, rows and columns are left out."""
    check_unpacked(data)
    try:
        blocks = anydoc.to_document(data, "xlsx").blocks
    except anydoc.ResourceLimitError:
        raise too_complex() from None
    for block in blocks:
        if block.table:
            # A cell merged over several rows is repeated in each, so that a row can be read alone.
            grid = block.table.grid
            own = [[slot.cell and "\n".join(map(_block_text, slot.cell.blocks)) for slot in row] for row in grid]
            yield from table_lines(
                [
                    own[slot.origin_row or 0][column] or "" if slot.origin_col == column else text or ""
                    for column, (slot, text) in enumerate(zip(slots, texts, strict=True))
                ]
                for slots, texts in zip(grid, own, strict=True)
                if any(texts)
            )
            yield ""
        else:
            yield _block_text(block)


def _block_text(block: "anydoc.Block | anydoc.Inline") -> str:
    if block.kind == "checkbox":
        return "☒" if block.checked else "☐"
    return "\n" if block.kind == "line_break" else block.text or "".join(map(_block_text, block.content or []))
