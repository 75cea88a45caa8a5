"""CSV, with any of the separators that spreadsheets use."""

import csv
from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext as _

from raiz.imports.readers import table
from raiz.imports.readers.items import Item, Options, Place, Skipped
from raiz.imports.readers.source import Source
from raiz.imports.readers.table_header import Row, Table

FORMAT = "csv"
SEPARATORS = ",;\t|"


def recognises(source: Source) -> bool:
    return not source.members and source.encoding is not None


def read(source: Source, options: Options) -> Iterator[Item]:
    # Messages are full of commas, which mislead a sniffer. The right separator is the one that yields a header.
    readings = [Table("", partial(_rows, source, separator), is_delimited=True) for separator in SEPARATORS]
    return table.read([max(readings, key=lambda reading: reading.likeness)], options)


def _rows(source: Source, separator: str) -> Iterator[Row | Skipped]:
    rows = csv.reader(source.lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = rows.line_num + 1
        try:
            yield line, next(rows)
        except StopIteration:
            return
        except csv.Error:
            reason = _("A cell is too long, or its quotation marks do not match. Nothing was read up to line %(line)s.")
            yield Skipped(Place(line), reason % {"line": rows.line_num})
