"""The text of a file that is uploaded as knowledge."""

import io
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePath

import chardet
import docx
import pypdf
from django.core.files import File
from django.utils.translation import gettext as _
from docx.table import Table

from raiz.agents.content_input import MAX_DOCUMENT
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.common.json import storable
from raiz.runtime.content import Document

MAX_MEGABYTES = 10
MAX_UNPACKED_MEGABYTES = 50
MAX_PAGES = 300
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@needs(Scope.WRITE_AGENTS)
def read_document(actor: Actor, file: "File[bytes]") -> Document:
    """Nothing is stored: the editor reads the text over, and then saves it."""
    name = PurePath(file.name or "")
    if name.suffix.lower() not in READERS:
        raise _refusal(_("Choose a .txt, .md, .pdf or .docx file, or paste the text."))
    if file.size > MAX_MEGABYTES * 2**20:
        raise _refusal(
            _("This file is larger than %(size)s MB. Split it, or paste its text.") % {"size": MAX_MEGABYTES}
        )
    pieces, length = [], 0
    try:
        for piece in READERS[name.suffix.lower()](file.read()):
            pieces.append(piece)
            if (length := length + len(piece) + 1) > MAX_DOCUMENT:
                raise _too_long()
    except InvalidInput:
        raise
    except Exception:  # A damaged file can make these libraries raise anything.
        raise _refusal(
            _("This file could not be read. Remove its password if it has one, or paste its text.")
        ) from None
    if not (text := "\n".join("\n".join(pieces).splitlines()).strip()):
        raise _refusal(_("This file has no text. If it is a scan or a picture, type or paste what it says."))
    return Document(title=storable(name.stem)[:200], text=storable(text))


def _plain(data: bytes) -> Iterator[str]:
    yield data.decode(chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"] or "")


def _pdf(data: bytes) -> Iterator[str]:
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    if len(pages) > MAX_PAGES:
        raise _too_long()
    return (page.extract_text() + "\n" for page in pages)


def _word(data: bytes) -> Iterator[str]:
    if (
        sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        > MAX_UNPACKED_MEGABYTES * 2**20
    ):
        raise _too_long()
    for block in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(block, Table):
            yield from (" | ".join(cell.text for cell in row.cells) for row in block.rows)
        else:
            yield block.text


READERS: dict[str, Callable[[bytes], Iterator[str]]] = {".txt": _plain, ".md": _plain, ".pdf": _pdf, ".docx": _word}


def _too_long() -> InvalidInput:
    message = _("A document holds up to %(pages)s pages and a million characters. Split this one.")
    return _refusal(message % {"pages": MAX_PAGES})


def _refusal(message: str) -> InvalidInput:
    return InvalidInput.of("file", message)
