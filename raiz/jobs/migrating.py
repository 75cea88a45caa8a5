import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

LOCK_ID = int.from_bytes(b"raiz")


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Processes that start together take turns at setting the database up."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "setup.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [LOCK_ID])
    try:
        yield
    finally:
        connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [LOCK_ID])
