"""The file being imported: its limits, and its bytes as lines of text."""

import io
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from django.utils.translation import gettext as _

from raiz.common.errors import TooLarge
from raiz.common.files import reopened
from raiz.common.text import encoding_of
from raiz.imports.readers.items import Unreadable

MB = 1024 * 1024
MAX_FILE_BYTES = 200 * MB
MAX_UNPACKED_BYTES = 500 * MB
MAX_LINE_LENGTH = 10 * MB


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        message = _("The file is larger than %(limit)s MB. Split it, or export the chat without media.")
        raise TooLarge(message % {"limit": MAX_FILE_BYTES // MB})


@dataclass(frozen=True)
class SourceFile:
    file: IO[bytes]  # On disk, and open.
    name: str  # As the user knows it.
    member: str = ""  # For a file inside the zip that `file` is.

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.member:
            with self._archive() as archive, archive.open(self.member) as stream:
                yield stream
        else:
            with reopened(self.file) as stream:
                yield stream

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(4096)

    @cached_property
    def encoding(self) -> str | None:
        with self.open() as stream:
            return encoding_of(stream.read())

    @property
    def is_text(self) -> bool:
        return not self.members and self.encoding is not None

    @cached_property
    def start(self) -> str:
        """Its first characters that are not blank."""
        return self.head.decode(self.encoding or "", "ignore").lstrip() if self.is_text else ""

    @cached_property
    def members(self) -> dict[str, int]:
        """The unpacked size of each file in a zip. Empty for anything else."""
        if not self.head.startswith(b"PK\x03\x04"):
            return {}
        with self._archive() as archive:
            return {member.filename: member.file_size for member in archive.infolist()}

    def check_size(self) -> None:
        if not self.head:
            raise Unreadable(_("The file is empty. Export it again."))
        check_file_size(os.fstat(self.file.fileno()).st_size)
        if sum(self.members.values()) > MAX_UNPACKED_BYTES:  # zipfile never unpacks more than a member declares.
            message = _("Unpacked, the file is larger than %(limit)s MB. Split it, or export the chat without media.")
            raise TooLarge(message % {"limit": MAX_UNPACKED_BYTES // MB})

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """A byte that the encoding lacks becomes a lone surrogate, so that only its own line is refused."""
        try:
            with self.open() as stream:
                yield io.TextIOWrapper(stream, self.encoding, errors="surrogateescape")
        except UnicodeError:
            raise Unreadable(_("The file's text is damaged. Save it again as UTF-8.")) from None

    def lines(self) -> Iterator[str]:
        """A line past the limit comes cut, longer than MAX_LINE_LENGTH by one."""
        with self.text() as text:
            while line := text.readline(MAX_LINE_LENGTH + 1):
                yield line
                while line and not line.endswith("\n"):
                    line = text.readline(MB)

    @contextmanager
    def _archive(self) -> Iterator[ZipFile]:
        try:
            with reopened(self.file) as stream, ZipFile(stream) as archive:
                yield archive
        except (BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError):
            raise Unreadable(_("The file is damaged or has a password. Export it again.")) from None


def scratch_database(schema: str) -> closing[sqlite3.Connection]:
    """For what would otherwise grow in memory. SQLite spills an unnamed database to disk, and deletes it on closing."""
    database = sqlite3.connect("")
    database.execute(schema)
    return closing(database)


def damaged_text() -> str:
    return _("It holds bytes that are not text. Save the file again as UTF-8.")
