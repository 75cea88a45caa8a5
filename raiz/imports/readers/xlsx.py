"""An Excel workbook. Every sheet that has the columns is read."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from raiz.imports.readers import table
from raiz.imports.readers.items import Item, Options, Unreadable
from raiz.imports.readers.source import Source
from raiz.imports.readers.table_header import MAX_COLUMNS, Row, Table

FORMAT = "xlsx"


def recognises(source: Source) -> bool:
    return "xl/workbook.xml" in source.members


def read(source: Source, options: Options) -> Iterator[Item]:
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with source.open() as stream:
        with _reading(), warnings.catch_warnings(action="ignore"):  # About styles and charts.
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            sheets = book.worksheets
            if not sheets:
                raise Unreadable(_("The file is empty. Export it again."))
            yield from table.read(
                [Table(sheet.title if sheets[1:] else "", partial(_rows, sheet)) for sheet in sheets], options
            )


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Exception as fault:  # openpyxl has no error of its own for a damaged workbook.
        raise Unreadable(_("The file is damaged or has a password. Export it again.")) from fault


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs declare a sheet smaller than it is.
    with _reading():
        for line, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            yield line, [_text(cell) for cell in cells[:MAX_COLUMNS]]


def _text(cell: object) -> str:
    match cell:
        case None:
            return ""
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime() if cell.time() == time.min:  # A day, whose time may be in another column.
            return str(cell.date())
    return str(cell).replace("_x000D_", "")  # How Excel writes the first half of a Windows line break.
