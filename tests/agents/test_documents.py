import io

import docx
import pypdf
import pytest
from django.core.files.base import ContentFile
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from raiz.agents.documents import MAX_MEGABYTES, MAX_PAGES, read_document
from raiz.common.errors import InvalidInput

TEXT = "La ecografía cuesta $90.000, y el niño no paga más."


def word():
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph(TEXT)
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Norte", "7 a. m."], strict=True):
        cell.text = text
    document.save(file)
    return file.getvalue()


def pdf(text="", pages=1, password=""):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, file, drawing = pypdf.PdfWriter(), io.BytesIO(), StreamObject()
    page = [writer.add_blank_page(600, 800) for _ in range(pages)].pop()
    font = {"Subtype": "/Type1", "BaseFont": "/Helvetica", "Encoding": "/WinAnsiEncoding"}
    page[NameObject("/Resources")] = names(Font=names(F=names(**{key: NameObject(font[key]) for key in font})))
    drawing.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode("cp1252"))
    page.replace_contents(drawing)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()


READABLE = {
    "Precios.md": (lambda: TEXT.encode("utf-8-sig"), TEXT),
    "Precios.txt": (lambda: TEXT.encode("cp1252"), TEXT),
    "Precios.TXT": (lambda: f"{TEXT}\r\nFin".encode("utf-16"), f"{TEXT}\nFin"),
    "Precios.pdf": (lambda: pdf(TEXT), TEXT),
    "Precios.docx": (word, f"{TEXT}\nNorte | 7 a. m."),
}
REFUSED = {
    "foto.png": (lambda: b"x", "Choose a .txt"),
    "enorme.txt": (lambda: b"x" * (MAX_MEGABYTES * 2**20 + 1), "larger than"),
    "escaneo.pdf": (pdf, "has no text"),
    "libro.pdf": (lambda: pdf(TEXT, pages=MAX_PAGES + 1), "Split this one"),
    "cerrado.pdf": (lambda: pdf(TEXT, password="clave"), "password"),
    "roto.docx": (lambda: word()[:500], "could not be read"),
}


@pytest.mark.parametrize("name", READABLE)
def test_a_files_text_is_read(editor, name):
    make, text = READABLE[name]
    document = read_document(editor, ContentFile(make(), name))
    assert (document.title, document.text) == ("Precios", text)


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_used_says_what_to_do(editor, name):
    make, advice = REFUSED[name]
    with pytest.raises(InvalidInput) as refusal:
        read_document(editor, ContentFile(make(), name))
    assert advice in refusal.value.details["file"][0]
