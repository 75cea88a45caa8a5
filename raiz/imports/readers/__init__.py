"""A reader turns one kind of file into conversations, without the database and a part of the file at a time.

Its `read` yields its questions first, and goes on to conversations and skipped lines only if each has an answer.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from raiz.imports.readers import json_files, spreadsheets, whatsapp
from raiz.imports.readers.items import Item, ReadOptions, Unreadable
from raiz.imports.readers.source import SourceFile


class Reader(NamedTuple):
    format: str
    recognises: Callable[[SourceFile], bool]
    read: Callable[[SourceFile, ReadOptions], Iterator[Item]]


READERS = [
    Reader("xlsx", spreadsheets.is_workbook, spreadsheets.read_workbook),
    Reader("json", json_files.is_array, json_files.read_array),
    Reader("jsonl", json_files.is_lines, json_files.read_lines),
    Reader("whatsapp", whatsapp.recognises, whatsapp.read),
    Reader("csv", spreadsheets.is_csv, spreadsheets.read_csv),
]


def reader_for(source: SourceFile) -> Reader:
    source.check_size()
    for reader in READERS:
        if reader.recognises(source):
            return reader
    raise Unreadable(
        _("This kind of file cannot be imported. Use a WhatsApp export (.txt or .zip), .xlsx, .csv, .json or .jsonl.")
    )
