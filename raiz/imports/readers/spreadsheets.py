"""CSV files and Excel workbooks, as tables."""

import csv
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from raiz.imports.readers import table
from raiz.imports.readers.columns import MAX_COLUMNS, ImportedTable, Row
from raiz.imports.readers.items import FilePlace, Item, ReadOptions, Skipped, Unreadable
from raiz.imports.readers.source import SourceFile

SEPARATORS = ",;\t|"


def is_csv(source: SourceFile) -> bool:
    return source.is_text


def is_workbook(source: SourceFile) -> bool:
    return "xl/workbook.xml" in source.members


def read_csv(source: SourceFile, options: ReadOptions) -> Iterator[Item]:
    # Messages are full of commas, which mislead a sniffer. The right separator is the one that yields a header.
    readings = [ImportedTable("", partial(_csv_rows, source, separator), is_delimited=True) for separator in SEPARATORS]
    return table.read([max(readings, key=lambda reading: reading.likeness)], options)


def _csv_rows(source: SourceFile, separator: str) -> Iterator[Row | Skipped]:
    """A quotation mark that is never closed swallows the lines after it, so those are read again."""
    lines, again, taken = source.lines(), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while text := again.popleft() if again else next(lines, ""):
            taken.append(text)
            yield text

    line = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield line, cells
                line += len(taken)
                taken.clear()
        except csv.Error:
            yield Skipped(FilePlace(line), _("A quotation mark on this line is not closed, or a cell is too long."))
            again.extendleft(reversed(taken[1:]))
            line += 1
            taken.clear()
        else:
            return


def read_workbook(source: SourceFile, options: ReadOptions) -> Iterator[Item]:
    """Every sheet that has the columns is read."""
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with source.open() as stream:
        with _reading(), warnings.catch_warnings(action="ignore"):  # About styles and charts.
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            sheets = book.worksheets
            if not sheets:
                raise Unreadable(_("The file is empty. Export it again."))
            yield from table.read(
                [ImportedTable(sheet.title if sheets[1:] else "", partial(_sheet_rows, sheet)) for sheet in sheets],
                options,
            )


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Exception as fault:  # openpyxl has no error of its own for a damaged workbook.
        raise Unreadable(_("The file is damaged or has a password. Export it again.")) from fault


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs declare a sheet smaller than it is.
    with _reading():
        for line, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            yield line, [_text(cell) for cell in cells[:MAX_COLUMNS]]


def _text(cell: object) -> str:
    match cell:
        case None:
            return ""
        case float() if cell >= 1e15:  # Excel keeps 15 digits, and would pass the rest off as zeros.
            return f"{cell:.14E}"
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime() if cell.time() == time.min:  # A day, whose time may be in another column.
            return str(cell.date())
    return str(cell).replace("_x000D_", "")  # How Excel writes the first half of a Windows line break.
