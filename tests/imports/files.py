import io
import json
import zipfile

from openpyxl import Workbook


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def json_lines(*records):
    return "\n".join(record if isinstance(record, str) else json.dumps(record) for record in records)


def chat(external_id, *said):
    """`chat("a", "contact: Hola")` is a conversation as the API takes it."""
    messages = [dict(zip(("role", "text"), line.split(": "), strict=True)) for line in said]
    return {"externalId": external_id, "messages": messages}
