"""Files with no name. They hold patients' text, and the system removes them even when their process is killed."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class UnnamedUploadHandler(FileUploadHandler):
    """Django's own puts a large upload in a named file."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.file = TemporaryFile()  # noqa: SIM115  Django closes it with the request.

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> "UploadedFile[bytes]":
        self.file.seek(0)
        return UploadedFile(self.file, self.file_name, self.content_type, file_size, self.charset)


def reopened(file: IO[bytes]) -> IO[bytes]:
    """Another reader of an open file, with a position of its own."""
    return io.BufferedReader(_Reader(file.fileno()), 2**16)


class _Reader(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._position = descriptor, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, os.fstat(self._descriptor).st_size)[whence]
        if position < 0:
            raise OSError("A position before the start of the file.")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = os.pread(self._descriptor, len(buffer), self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@contextmanager
def appearing_whole(path: Path) -> Iterator[IO[bytes]]:
    """A new file, for its owner alone, that gets its name only once it is written."""
    try:
        descriptor = os.open(path.parent, getattr(os, "O_TMPFILE", 0) | os.O_RDWR, 0o600)
    except OSError:
        # Only Linux can name such a file, and not on every disk. Elsewhere it is copied, which is brief.
        with TemporaryFile(dir=path.parent) as draft:
            yield draft
            draft.seek(0)
            with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.") as copy:
                shutil.copyfileobj(draft, copy)
                copy.flush()
                os.fsync(copy.fileno())
                os.link(copy.name, path)
        return
    with os.fdopen(descriptor, "w+b") as draft:
        yield draft
        draft.flush()
        os.fsync(descriptor)
        # Given a descriptor, Python calls linkat, which follows the link in /proc.
        os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
