"""Migrating takes seconds, so on SQLite a session starts from a copy of the database that an earlier one migrated."""

import hashlib
import shutil

import pytest
from django.db import connection

# All that decides what a new database holds.
SOURCES = [
    "raiz/**/migrations/*.py",
    "evals/**/migrations/*.py",
    "raiz/conversations/search/index.py",
    "raiz/settings.py",
    "requirements.txt",
]


@pytest.fixture(scope="session")
def migrated_copy(pytestconfig):
    """Where the copy is, or will be. `pytest --cache-clear` deletes it."""
    files = sorted(file for pattern in SOURCES for file in pytestconfig.rootpath.glob(pattern))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return pytestconfig.cache.mkdir("databases") / f"{digest}.{connection.vendor}"


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings, migrated_copy):
    if is_there := migrated_copy.exists():
        shutil.copy(migrated_copy, connection.settings_dict["TEST"]["NAME"])
    return is_there


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, migrated_copy, worker_id):
    if connection.vendor == "sqlite" and not migrated_copy.exists():
        draft = migrated_copy.with_suffix(f".{worker_id}")  # No other worker may find half a copy.
        draft.unlink(missing_ok=True)
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(draft)])
        draft.replace(migrated_copy)
