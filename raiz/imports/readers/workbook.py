"""An Excel workbook's values, a row at a time.

openpyxl finds the sheets, and reads numbers, dates and errors. Its own loop over the rows is not used: that makes a
validated object of every text, reads a sheet twice when it declares no size, and takes three times as long.
"""

from collections.abc import Iterator
from string import digits
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

from defusedxml.ElementTree import iterparse as guarded_iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

ROW, SHARED, INLINE, RUN, TEXT = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("row", "si", "is", "r", "t"))


class StreamedWorkbook:
    def __init__(self, stream: IO[bytes]) -> None:
        reader: Any = ExcelReader(stream, read_only=True, data_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)
        self._archive, book = reader.archive, reader.wb
        table = reader.package.find(SHARED_STRINGS)
        texts = list(map(_text, self._elements(table.PartName[1:], SHARED))) if table else []
        self._cells = WorkSheetParser("", texts, True, book.epoch, book._date_formats, book._timedelta_formats)
        self.sheets: dict[str, str] = {  # Each one's path, by its title.
            sheet.name: link.target for sheet, link in reader.parser.find_sheets() if "chartsheet" not in link.Type
        }

    def rows(self, title: str) -> Iterator[tuple[int, dict[int, object]]]:
        """Each row's number, and its values by column. Both count from 1."""
        number = 0
        for row in self._elements(self.sheets[title], ROW):
            number, column, values = int(float(row.get("r", number + 1))), 0, dict[int, object]()
            for cell in row:
                address, inline = cell.get("r"), cell.find(INLINE)
                column = column_index_from_string(address.rstrip(digits)) if address else column + 1
                values[column] = self._cells.parse_cell(cell)["value"] if inline is None else _text(inline)
            yield number, values

    def _elements(self, path: str, tag: str) -> Iterator[Element]:
        with self._archive.open(path) as part:
            next(guarded_iterparse(part, ["start"]))  # Refuses entities, which can only be declared before the root.
            part.seek(0)
            for _event, element in iterparse(part):
                if element.tag == tag:
                    yield element
                    element.clear()


def _text(string: Element) -> str:
    """A text in several styles comes in runs."""
    text = (string.findtext(TEXT) or "") + "".join([run.findtext(TEXT) or "" for run in string.findall(RUN)])
    return text.replace("_x005F_", "_")  # How Excel escapes an underscore that would begin an escape.
