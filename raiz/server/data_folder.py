"""The folder of the database and the secret key, which other users of the machine must not read."""

import contextlib
import os
import secrets
import stat
import tempfile
from pathlib import Path


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.stat().st_mode & stat.S_ISVTX:  # One such as /tmp is everybody's, so only the files in it are closed.
        _close_to_others(path)
    return path


def protect_database(path: Path) -> None:
    """SQLite would create the file for all to read. It gives the two beside it the same permissions."""
    with contextlib.suppress(OSError):  # It is there already, or SQLite will say what is wrong.
        path.touch(mode=0o600, exist_ok=False)
    for suffix in ("", "-wal", "-shm"):
        _close_to_others(path.with_name(path.name + suffix))


def _close_to_others(path: Path) -> None:
    """Its group keeps what it had. A mounted volume may belong to someone else, who alone can change it."""
    with contextlib.suppress(OSError):
        if (mode := path.stat().st_mode) & stat.S_IRWXO:
            path.chmod(stat.S_IMODE(mode) & ~stat.S_IRWXO)


def stored_secret_key(path: Path) -> str:
    """Return the key in that file, making it once: it signs queued tasks and encrypts secrets."""
    if not path.exists():
        # Linking a finished file lets two processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, contextlib.suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
