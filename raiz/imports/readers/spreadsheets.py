"""CSV files and Excel workbooks, as tables."""

import csv
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import partial
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from raiz.imports.readers import table
from raiz.imports.readers.columns import MAX_COLUMNS, ImportedTable, Row
from raiz.imports.readers.items import FilePlace, Item, ReadOptions, Skipped, Unreadable
from raiz.imports.readers.source import SourceFile

if TYPE_CHECKING:
    from raiz.imports.readers.workbook import StreamedWorkbook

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
    from raiz.imports.readers.workbook import StreamedWorkbook  # openpyxl is slow to import, and seldom needed.

    with source.open() as stream:
        with _reading(), warnings.catch_warnings(action="ignore"):  # About styles and charts.
            book = StreamedWorkbook(stream)
        if not (titles := list(book.sheets)):
            raise Unreadable(_("The file is empty. Export it again."))
        tables = [ImportedTable(title if titles[1:] else "", partial(_sheet_rows, book, title)) for title in titles]
        yield from table.read(tables, options)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Exception as fault:  # openpyxl has no error of its own for a damaged workbook.
        raise Unreadable(_("The file is damaged or has a password. Export it again.")) from fault


def _sheet_rows(book: "StreamedWorkbook", title: str) -> Iterator[Row]:
    with _reading():
        for line, values in book.rows(title):
            width = min(max(values, default=0), MAX_COLUMNS)
            yield line, [_text(values.get(column)) for column in range(1, width + 1)]


def _text(cell: object) -> str:
    match cell:
        case str():
            return cell.replace("_x000D_", "")  # How Excel writes the first half of a Windows line break.
        case None:
            return ""
        case float() if cell >= 1e15:  # Excel keeps 15 digits, and would pass the rest off as zeros.
            return f"{cell:.14E}"
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime() if cell.time() == time.min:  # A day, whose time may be in another column.
            return str(cell.date())
    return str(cell)
