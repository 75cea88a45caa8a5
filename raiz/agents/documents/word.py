"""A Word file's text, by way of the HTML that office-oxide makes of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

import office_oxide

from raiz.agents.documents.limits import MAX_CELLS, check_unpacked, joined, too_complex
from raiz.agents.documents.tables import Row, table_lines
from raiz.agents.documents.word_rows import with_aligned_rows


def read_word(data: bytes) -> Iterator[str]:
    """As Word shows it with every tracked change accepted."""
    check_unpacked(data)
    page = WordPage()
    page.feed(office_oxide.Document.from_bytes(with_aligned_rows(data), "docx").to_html())
    page.close()
    yield re.sub(r"\n{3,}", "\n\n", "".join(page.parts[0]))


@dataclass
class WordTable:
    rows: list[Row] = field(default_factory=list)
    merged: dict[int, tuple[int, Row]] = field(default_factory=dict)  # By column: the last row covered, and the cells.
    span: tuple[int, int] = (1, 1)  # The rows and columns of the open cell.
    has_text: bool = False  # Whether the open row has any of its own.

    def add_cell(self, text: str) -> None:
        self._repeat_merged()
        cells = [text, *[""] * (self.span[1] - 1)]
        self.merged[len(self.rows[-1])] = (len(self.rows) + self.span[0] - 1, cells)
        self.rows[-1] += cells
        self.has_text |= bool(text.strip())

    def end_row(self) -> None:
        self._repeat_merged()
        if not self.has_text:  # As one that was deleted with tracked changes on.
            self.rows[-1].clear()
        self.has_text = False

    def _repeat_merged(self) -> None:
        """A cell merged over several rows is repeated in each, so that a row can be read alone."""
        while (merged := self.merged.get(len(self.rows[-1]))) and merged[0] >= len(self.rows):
            self.rows[-1] += merged[1]


class WordPage(HTMLParser):
    """Collects the text of the HTML that a Word file was turned into."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[list[str]] = [[]]  # The text of the page, and of each cell that is open.
        self.tables: list[WordTable] = []
        self.numbers: list[int | None] = []  # The next number of each open list, or None for bullets.
        self.marker = ""
        self.cells = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        match tag:
            case "table":
                self.tables.append(WordTable())
            case "tr":
                self.tables[-1].rows.append([])
            case "td" | "th":
                rows, columns = self.tables[-1].span = int(values.get("rowspan", 1)), int(values.get("colspan", 1))
                self.cells += rows * columns
                if self.cells > MAX_CELLS:
                    raise too_complex()
                self.parts.append([])
            case "ol" | "ul":
                self.numbers.append(int(values.get("start", 1)) if tag == "ol" else None)
            case "li":
                number = self.numbers[-1]
                self.marker, self.numbers[-1] = ("- ", None) if number is None else (f"{number}. ", number + 1)
            case "del":  # Struck through by hand. An old price must not pass for today's.
                self.handle_data("~~")
            case "br":
                self.parts[-1].append("\n")

    def handle_endtag(self, tag: str) -> None:
        match tag:
            case "table":
                self.parts[-1].append(joined(table_lines(self.tables.pop().rows)) + "\n\n")
            case "tr":
                self.tables[-1].end_row()
            case "td" | "th":
                self.tables[-1].add_cell("".join(self.parts.pop()))
            case "ol" | "ul":
                self.numbers.pop()
            case "del":
                self.handle_data("~~")
            case "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                self.parts[-1].append("\n")

    def handle_data(self, data: str) -> None:
        if data != "\n":
            self.parts[-1].append(self.marker + data)
            self.marker = ""
