import io

import pypdf
import pytest
from django.core.files.base import ContentFile
from openpyxl import Workbook
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from raiz.agents.documents.limits import MAX_ELEMENTS, MAX_MEGABYTES, MAX_PAGES
from raiz.agents.operations.resources import read_document
from raiz.common.errors import InvalidInput
from raiz.runtime import knowledge
from tests.imports.files import zipped

TEXT = "La ecografía cuesta $90.000, y el niño no paga más."
PRICES = """Tarifas
| Sede | Examen | Precio |
| --- | --- | --- |
| Norte | Ecografía | $90.000 |
| Norte | Rayos X | 15% |"""
OPEN_XML = "http://schemas.openxmlformats.org"


def word(body):
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{OPEN_XML}/package/2006/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships"><Relationship Id="r" '
            f'Type="{OPEN_XML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
            "word/document.xml": f'<w:document xmlns:w="{OPEN_XML}/wordprocessingml/2006/main">{w("body", body)}'
            "</w:document>",
        }
    )


def w(tag, *inside):
    return f"<w:{tag}>{''.join(inside)}</w:{tag}>"


def run(text, style=""):
    return w("r", w("rPr", style), f'<w:t xml:space="preserve">{text}</w:t>')


def cell(text, style=""):
    return w("tc", w("tcPr", style), w("p", text if "<" in text else run(text)))


def control(inside):
    return w("sdt", w("sdtContent", inside))


DELETED = w("del", w("r", w("delText", "viejo")))
EDITED = w(
    "p",
    *(run("Hoy "), w("ins", run("no ")), DELETED, w("moveFrom", run("antes")), w("moveTo", run("cuesta "))),
    *(run("$5", "<w:strike/>"), run(" "), run("oculto", "<w:vanish/>"), control(run("$9"))),
)
MERGED = w(
    "tbl",
    w("tr", cell("Tarifas", '<w:gridSpan w:val="3"/>')),
    w("tr", cell("Sede"), cell("Examen"), cell("Precio")),
    w("tr", cell("Norte", '<w:vMerge w:val="restart"/>'), cell("Ecografía"), control(cell("$90.000"))),
    w("tr", w("trPr", "<w:del/>"), cell("", "<w:vMerge/>"), cell(DELETED), cell(DELETED)),
    control(w("tr", cell("", "<w:vMerge/>"), cell("Rayos X"), cell("15%"))),
)
HEADER = w("tr", cell("Sede"), cell("Examen"), cell("Precio"))
ONE_BEFORE = '<w:gridBefore w:val="1"/>'
GONE = cell(DELETED, "<w:cellDel/>")
TABLES = {
    "a row that begins late": (
        [HEADER, w("tr", w("trPr", ONE_BEFORE), cell("TAC"), cell("$9"))],
        ["| Sede | Examen | Precio |", "|  | TAC | $9 |"],
    ),
    "a row that begins late, in a control and under a merged cell": (
        [
            HEADER,
            w("tr", cell("Sur"), cell("TAC", '<w:vMerge w:val="restart"/>'), cell("$8")),
            control(w("tr", w("trPr", ONE_BEFORE), control(cell("", "<w:vMerge/>")), cell("$9"))),
        ],
        ["| Sede | Examen | Precio |", "| Sur | TAC | $8 |", "|  | TAC | $9 |"],
    ),
    "a row that began late before a tracked change": (
        [HEADER, w("tr", w("trPr", w("trPrChange", w("trPr", ONE_BEFORE))), cell("Sur"), cell("TAC"), cell("$9"))],
        ["| Sede | Examen | Precio |", "| Sur | TAC | $9 |"],
    ),
    "a deleted column, row and last cell": (
        [w("tr", GONE, cell("Examen"), cell("Precio")), w("tr", GONE * 3), w("tr", GONE, cell("TAC"), GONE)],
        ["| Examen | Precio |", "| TAC |  |"],
    ),
}


def workbook(**cells):
    book, file = Workbook(), io.BytesIO()
    sheet = book.active
    for row in [
        ["Tarifas"],
        [],
        ["Sede", "Examen", "Precio"],
        ["Norte", "Ecografía", "$90.000"],
        ["", "Rayos X", 0.15],
    ]:
        sheet.append(row)
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A4:A5")
    sheet["C5"].number_format = "0%"
    for address, value in cells.items():
        sheet[address] = value
    costs = book.create_sheet("Costos")
    costs.append(["Margen", 40])
    costs.sheet_state = "hidden"
    book.save(file)
    return file.getvalue()


CSV = "Tarifas;;\r\n\r\nSede;Examen;Precio\r\nNorte;Ecografía;$90.000\r\nNorte;Rayos X;15%\r\n;;\r\n"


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
    "Precios.docx": (lambda: word(EDITED), "Hoy no cuesta ~~$5~~ $9"),
    "Precios.DOCX": (lambda: word(MERGED), PRICES),
    "Precios.xlsx": (workbook, PRICES),
    "Precios.csv": (lambda: CSV.encode("cp1252"), PRICES),
    "Precios.tsv": (lambda: CSV.replace(";", "\t").encode("utf-16"), PRICES),
    "Precios.TSV": (lambda: b"a,,b\nc,d,e\n1,2,3", "a b\n| c | d | e |\n| --- | --- | --- |\n| 1 | 2 | 3 |"),
    "Precios.CSV": (lambda: b"a, b;c\nd, e;1,5", "| a, b | c |\n| --- | --- |\n| d, e | 1,5 |"),
}
REFUSED = {
    "foto.png": (lambda: b"x", "Choose a .txt"),
    "enorme.txt": (lambda: b"x" * (MAX_MEGABYTES * 2**20 + 1), "larger than"),
    "nada.xlsx": (bytes, "is empty"),
    "foto.txt": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(50), "as UTF-8"),
    "mezcla.csv": (lambda: "a,Óptica Ángel\n".encode() + "b,Peña".encode("cp1252"), "as UTF-8"),
    "escaneo.pdf": (pdf, "has no text"),
    "libro.pdf": (lambda: pdf(TEXT, pages=MAX_PAGES + 1), "Split this one"),
    "cerrado.pdf": (lambda: pdf(TEXT, password="clave"), "password"),
    "roto.docx": (lambda: word(EDITED)[:500], "could not be read"),
    "denso.docx": (lambda: word("<w:p/>" * MAX_ELEMENTS), "too much formatting"),
    "ancho.docx": (lambda: word(w("tbl", w("tr", cell("x", '<w:gridSpan w:val="999"/>')) * 500)), "too many cells"),
    "celda.docx": (lambda: word(w("tbl", HEADER, w("tr", GONE, cell("TAC"), cell("$9")))), "Accept or reject"),
    "disperso.xlsx": (lambda: workbook(ALL3000="x"), "too many cells"),
    "comillas.csv": (lambda: b'a,b\nc,"d\ne,f', "row 2"),
    "comas.csv": (lambda: b"Examen,Precio\nTAC,45,000", "Row 2"),
}


@pytest.mark.parametrize("name", READABLE)
def test_a_files_text_is_read(editor, name):
    make, text = READABLE[name]
    document = read_document(editor, ContentFile(make(), name))
    assert (document.title, document.text) == ("Precios", text)


@pytest.mark.parametrize("name", TABLES)
def test_a_word_tables_cells_stay_under_their_headings(editor, name):
    rows, lines = TABLES[name]
    text = read_document(editor, ContentFile(word(w("tbl", *rows)), "Precios.docx")).text
    assert [line for line in text.splitlines() if "---" not in line] == lines


@pytest.mark.parametrize("corner", ["", "Examen"])
def test_headings_that_repeat_take_the_names_of_their_groups(editor, corner):
    table = f"Examen,Particular,,Convenio,\n{corner},Adulto,Niño,Adulto,Niño\nTAC,9,8,7,6"
    assert read_document(editor, ContentFile(table.encode(), "Precios.csv")).text.splitlines()[::2] == [
        "| Examen | Particular Adulto | Particular Niño | Convenio Adulto | Convenio Niño |",
        "| TAC | 9 | 8 | 7 | 6 |",
    ]


def test_a_header_may_leave_its_corner_empty(editor):
    table = ",Lunes,Martes\nNorte,Sí,No\nSur,No,Sí"
    text = read_document(editor, ContentFile(table.encode(), "Días.csv")).text
    assert text.splitlines()[::2] == ["|  | Lunes | Martes |", "| Norte | Sí | No |"]


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_used_says_what_to_do(editor, name):
    make, advice = REFUSED[name]
    with pytest.raises(InvalidInput) as refusal:
        read_document(editor, ContentFile(make(), name))
    assert advice in refusal.value.details["file"][0]


def test_every_passage_of_a_table_has_its_header(editor):
    rows = "".join(f"Examen{number},{number},{2 * number}\n" for number in range(300))
    document = read_document(editor, ContentFile(f"Servicio,Particular,Convenio\n{rows}".encode(), "Precios.csv"))
    [passage] = knowledge.search([document], "es", "examen250")
    assert passage["text"].startswith("| Servicio | Particular | Convenio |\n| Examen2")
    assert "| Examen250 | 250 | 500 |" in passage["text"]
