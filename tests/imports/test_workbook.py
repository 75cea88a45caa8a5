import io
import zipfile
from datetime import date, time, timedelta

import pytest
from openpyxl import load_workbook
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from raiz.imports.readers.items import Unreadable
from raiz.imports.readers.workbook import StreamedWorkbook
from tests.imports.files import workbook, zipped

SHEET = "xl/worksheets/sheet1.xml"
TEXTS = "<si><t>Hola_x005F_x0041_</t></si><si><r><t>No </t></r><r><t>hay</t></r><rPh sb='0' eb='1'><t>x</t></rPh></si>"
ROWS = """<row r="2"><c r="B2" t="s"><v>1</v></c><c t="s"><v>0</v></c><c r="AA2" t="str"><f>B2</f><v>Sí</v></c></row>
    <row><c t="inlineStr"><is><r><t>a</t></r><r><t>b</t></r></is></c><c t="inlineStr"/></row>"""


def by_hand(rows, prolog=""):
    """With shared texts, as Excel writes them and openpyxl does not."""
    with zipfile.ZipFile(io.BytesIO(workbook(Hoja=[]))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{TEXTS}</sst>'
    parts[SHEET] = f'{prolog}<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>{rows}</sheetData></worksheet>'
    return zipped(parts)


@pytest.mark.parametrize(
    "data",
    [
        by_hand(ROWS),
        workbook(Hoja=[[], [None, "#N/A", 7, 1.5, True], [date(2026, 3, 4), time(9, 5), timedelta(hours=30), " a "]]),
    ],
    ids=["texts", "other values"],
)
def test_a_sheet_has_the_values_that_openpyxl_alone_reads(data):
    sheet = load_workbook(io.BytesIO(data), data_only=True)["Hoja"]
    expected = {(cell.row, cell.column): cell.value for row in sheet for cell in row if cell.value is not None}
    rows = StreamedWorkbook(io.BytesIO(data)).rows("Hoja")
    found = {(line, column): value for line, values in rows for column, value in values.items() if value is not None}
    assert found == expected
    assert len(found) > 3


def test_a_sheet_that_declares_entities_is_refused(read):
    with pytest.raises(Unreadable, match="damaged"):
        read("a.xlsx", by_hand(ROWS, '<!DOCTYPE worksheet [<!ENTITY a "b">]>'))
