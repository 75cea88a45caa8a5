"""The text of a file that is uploaded as knowledge."""

import io
from collections.abc import Callable, Iterator
from pathlib import PurePath

import pypdf
from django.core.files import File
from django.utils.translation import gettext as _

from raiz.agents.documents.limits import MAX_MEGABYTES, MAX_PAGES, joined, refusal, text_of, too_long
from raiz.agents.documents.tables import read_csv, read_workbook
from raiz.agents.documents.word import read_word
from raiz.common.errors import InvalidInput
from raiz.common.json import storable
from raiz.runtime.content import Document


def document_in(file: "File[bytes]") -> Document:
    name = PurePath(file.name or "")
    if name.suffix.lower() not in READERS:
        raise refusal(_("Choose a .txt, .md, .pdf, .docx, .xlsx or .csv file, or paste the text."))
    if not file.size:
        raise refusal(_("The file is empty. Export it again."))
    if file.size > MAX_MEGABYTES * 2**20:
        raise refusal(_("This file is larger than %(size)s MB. Split it, or paste its text.") % {"size": MAX_MEGABYTES})
    try:
        text = joined(READERS[name.suffix.lower()](file.read()))
    except InvalidInput:
        raise
    except Exception:  # A damaged file can make these libraries raise anything.
        raise refusal(_("This file could not be read. Remove its password if it has one, or paste its text.")) from None
    if not (text := "\n".join(text.splitlines()).strip()):
        raise refusal(_("This file has no text. If it is a scan or a picture, type or paste what it says."))
    return Document(title=storable(name.stem)[:200], text=storable(text))


def _plain(data: bytes) -> Iterator[str]:
    yield text_of(data)


def _pdf(data: bytes) -> Iterator[str]:
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    if len(pages) > MAX_PAGES:
        raise too_long()
    return (page.extract_text() + "\n" for page in pages)


READERS: dict[str, Callable[[bytes], Iterator[str]]] = {
    ".txt": _plain,
    ".md": _plain,
    ".pdf": _pdf,
    ".docx": read_word,
    ".xlsx": read_workbook,
    ".csv": read_csv,
    ".tsv": read_csv,
}
