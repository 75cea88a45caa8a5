"""The text of a file that is uploaded as knowledge."""

import io
from collections.abc import Callable, Iterator
from pathlib import PurePath

import pypdf
from django.core.files import File
from django.utils.translation import gettext as _

from raiz.agents.documents.limits import MAX_MEGABYTES, MAX_PAGES, joined, refusal, too_long
from raiz.agents.documents.tables import read_csv, read_workbook
from raiz.agents.documents.word import read_word
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.common.json import storable
from raiz.common.text import encoding_of
from raiz.runtime.content import Document


@needs(Scope.WRITE_AGENTS)
def read_document(actor: Actor, file: "File[bytes]") -> Document:
    """Nothing is stored: the editor reads the text over, and then saves it."""
    name = PurePath(file.name or "")
    if name.suffix.lower() not in READERS:
        raise refusal(_("Choose a .txt, .md, .pdf, .docx, .xlsx or .csv file, or paste the text."))
    if file.size > MAX_MEGABYTES * 2**20:
        raise refusal(
            _("This file is larger than %(size)s MB. Split it, or paste its text.") % {"size": MAX_MEGABYTES}
        )
    try:
        text = joined(READERS[name.suffix.lower()](file.read()))
    except InvalidInput:
        raise
    except Exception:  # A damaged file can make these libraries raise anything.
        raise refusal(
            _("This file could not be read. Remove its password if it has one, or paste its text.")
        ) from None
    if not (text := "\n".join(text.splitlines()).strip()):
        raise refusal(_("This file has no text. If it is a scan or a picture, type or paste what it says."))
    return Document(title=storable(name.stem)[:200], text=storable(text))


def _plain(data: bytes) -> Iterator[str]:
    yield data.decode(encoding_of(data) or "")


def _pdf(data: bytes) -> Iterator[str]:
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    if len(pages) > MAX_PAGES:
        raise too_long()
    return (page.extract_text() + "\n" for page in pages)


READERS:
        raise refusal(_("Choose a .txt, .md, .pdf, .docx, .xlsx or .csv file, or paste the text."))
    if file.size > MAX_MEGABYTES * 2**20:
        raise refusal(
            _("This file is larger than %(size)s MB. Split it, or paste its text.") % {"size": MAX_MEGABYTES}
        )
    try:
        text = joined(READERS[name.suffix.lower()](file.read()))
    except InvalidInput:
        raise
    except anydoc.ResourceLimitError:
        raise too_complex() from None
    except Exception:  # A damaged file can make these libraries raise anything.
        raise refusal(
            _("This file could not be read. Remove its password if it has one, or paste its text.")
        ) from None
    if not (text := "\n".join(text.splitlines()).strip()):
        raise refusal(_("This file has no text. If it is a scan or a picture, type or paste what it says."))
    return Document(title=storable(name.stem)[:200], text=storable(text))


def joined(pieces: Iterable[str]) -> str:
    kept, length = [], -1
    for piece in pieces:
        kept.append(piece)
        if (length := length + len(piece) + 1) > MAX_DOCUMENT:
            raise too_long()
    return "\n".join(kept)


def _plain(data: bytes) -> Iterator[str]:
    yield data.decode(encoding_of(data) or "")


def _pdf(data: bytes) -> Iterator[str]:
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    if len(pages) > MAX_PAGES:
        raise too_long()
    return (page.extract_text() + "\n" for page in pages)


def read_csv(data: bytes) -> Iterator[str]:
    text = joined(_plain(data))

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
    for block in anydoc.to_document(data, "xlsx").blocks:
        if block.table:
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


def read_word(data: bytes) -> Iterator[str]:
    """As Word shows it with every tracked change accepted."""
    check_unpacked(data)
    page = WordPage()
    page.feed(office_oxide.Document.from_bytes(data, "docx").to_html())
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
                if self.cells > MAX_ELEMENTS:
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


def table_lines(cells: Iterable[Row]) -> Iterator[str]:
    """Rows above the header are a title. Empty rows and columns are left out."""
    rows = [row for row in cells if any(map(str.strip, row))]
    header = _header_position(rows)
    yield from (" ".join(" ".join(row).split()) for row in rows[:header])
    used = sorted({column for row in rows[header:] for column, text in enumerate(row) if text.strip()})
    for number, row in enumerate(rows[header:]):
        texts = [" ".join(row[column].split()).replace("|", r"\|") if column < len(row) else "" for column in used]
        yield f"| {' | '.join(texts)} |" if used[1:] else texts[0]
        if number == 0 and used[1:] and rows[header + 1 :]:
            yield "|" + " --- |" * len(used)


def _header_position(rows: list[Row]) -> int:
    """The first row that fills more than half as many cells as the fullest."""
    filled = [sum(1 for text in row if text.strip()) for row in rows[:HEADER_SEARCH_ROWS]]
    return next((position for position, count in enumerate(filled) if 2 * count > max(filled)), 0)


READERS: dict[str, Callable[[bytes], Iterator[str]]] = {
    ".txt": _plain,
    ".md": _plain,
    ".pdf": _pdf,
    ".docx": read_word,
    ".xlsx": read_workbook,
    ".csv": read_csv,
    ".tsv": read_csv,
}


