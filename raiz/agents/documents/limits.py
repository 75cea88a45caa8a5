"""How much a knowledge file may hold, and what the editor is told when it holds more."""

import io
import re
import zipfile
from collections.abc import Iterable

from django.utils.translation import gettext as _

from raiz.common.errors import InvalidInput
from raiz.common.text import encoding_of
from raiz.runtime.content import MAX_DOCUMENT

MAX_MEGABYTES = 10
MAX_PAGES = 300
# Reading an Office file takes memory in proportion to what it unpacks to, and most of all to its XML elements.
MAX_UNPACKED_MEGABYTES = 50
MAX_ELEMENTS = 400_000
MAX_CELLS = 200_000
# A cell that has a value, or the last one of a merged range.
SHEET_CELL = re.compile(rb"""(?:\sr=["'](?=[^<>/]{0,99}>)|mergeCell ref=["']\w{0,12}:)([A-Z]{1,3})(\d{1,9})""")


def text_of(data: bytes) -> str:
    try:
        return data.decode(encoding_of(data) or "")
    except (UnicodeError, LookupError):
        raise refusal(_("The file's text is damaged. Save it again as UTF-8.")) from None


def joined(pieces: Iterable[str]) -> str:
    kept, length = [], -1
    for piece in pieces:
        kept.append(piece)
        if (length := length + len(piece) + 1) > MAX_DOCUMENT:
            raise too_long()
    return "\n".join(kept)


def check_unpacked(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_MEGABYTES * 2**20:
            raise too_complex()
        elements = cells = 0
        for part in map(archive.read, members):
            if b"<" in part[:8]:  # XML, and not a picture.
                elements += part.count(b"<") - part.count(b"</")
                if elements > MAX_ELEMENTS or (cells := cells + _sheet_area(part)) > MAX_CELLS:
                    raise too_complex()


def _sheet_area(part: bytes) -> int:
    """A sheet is read as a full grid, so one stray value far from the rest costs every cell between them."""
    cells = SHEET_CELL.findall(part)
    last_column = max((letters for letters, _row in cells), key=lambda letters: (len(letters), letters), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last_column)))
    return columns * max((int(row) for _letters, row in cells), default=0)


def too_long() -> InvalidInput:
    message = _("A document holds up to %(pages)s pages and a million characters. Split this one.")
    return refusal(message % {"pages": MAX_PAGES})


def too_complex() -> InvalidInput:
    return refusal(_("This file has too many cells or too much formatting. Split it, or paste its text."))


def refusal(message: str) -> InvalidInput:
    return InvalidInput.of("file", message)
