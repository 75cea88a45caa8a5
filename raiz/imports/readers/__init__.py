"""A reader turns one kind of file into conversations, without the database and without holding the file in memory.

Each has `recognises(source)` and `read(source, options)`, which yields its questions first, and goes on
to conversations and skipped lines only if every question has an answer.
"""

from collections.abc import Iterator
from typing import Protocol

from django.utils.translation import gettext as _

from raiz.imports.readers import delimited, json_array, json_lines, whatsapp, xlsx
from raiz.imports.readers.items import Item, Options, Unreadable
from raiz.imports.readers.source import Source


class Reader(Protocol):
    FORMAT: str

    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source, options: Options) -> Iterator[Item]: ...


READERS: list[Reader] = [xlsx, json_array, json_lines, whatsapp, delimited]


def reader_for(source: Source) -> Reader:
    source.check_size()
    for reader in READERS:
        if reader.recognises(source):
            return reader
    raise Unreadable(
        _("This kind of file cannot be imported. Use a WhatsApp export (.txt or .zip), .xlsx, .csv, .json or .jsonl.")
    )
