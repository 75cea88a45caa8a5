"""A backup is a zip of `manifest.json` and a file of JSON lines for each table. Either database restores it."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django import db
from django.conf import settings
from django.core.management import CommandError, call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from raiz.common.files import appearing_whole
from raiz.jobs.models import Cluster, key_fingerprint
from raiz.server.backups.tables import StoredTable, tables_of
from raiz.whatsapp.outbound.sender import leave_pending_to_team
from raiz.workspaces.models import User, Workspace

BATCH_BYTES = 2**20


def back_up(path: Path) -> int:
    """Returns how many rows it holds. The file appears only once it is whole, and only its owner may read it."""
    loader = MigrationExecutor(connection).loader
    if not (migrations := sorted(loader.applied_migrations)):
        raise CommandError("This database is empty. Check RAIZ_DATA_DIR and DATABASE_URL.")
    _require_known(migrations, loader, "This database")
    with appearing_whole(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
        counts = {table.name: _copy_out(table, archive) for table in _tables(loader, migrations)}
        manifest = {"madeAt": timezone.now().isoformat(), "key": key_fingerprint(), "migrations": migrations}
        archive.writestr("manifest.json", json.dumps(manifest | {"rows": counts}))
    return sum(counts.values())


def restore(path: Path, *, without_secrets: bool = False) -> int:
    """Fills a database that holds no data, with all of the backup or none, and then upgrades it."""
    try:
        with ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            keys = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
            if manifest["key"] not in map(key_fingerprint, keys) and not without_secrets:
                raise CommandError(
                    "The backup was made under another secret key. Set RAIZ_SECRET_KEY to it, or copy its secret-key "
                    "file into the data folder. If it is lost, add --without-secrets and enter those again afterwards."
                )
            tables = _make_tables([tuple(migration) for migration in manifest["migrations"]])
            _fill(tables, archive)
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        raise CommandError(f"{path} is damaged, or is not a backup of Raíz. Nothing was restored.") from None
    call_command("migrate", verbosity=0)
    return sum(manifest["rows"].values())


def _tables(loader: Any, migrations: list[Any]) -> list[StoredTable]:
    """As those migrations left them, which may be older than the code."""
    return tables_of(loader.project_state([one for one in migrations if one in loader.graph.nodes]).apps)


def _require_known(migrations: list[Any], loader: Any, subject: str) -> None:
    squashed = {replaced for migration in loader.replacements.values() for replaced in migration.replaces}
    if set(migrations) - set(loader.disk_migrations) - squashed:
        raise CommandError(f"{subject} comes from a newer Raíz. Upgrade this one first.")


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every table is read as it was at one moment, and no writer waits."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
            return
        cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy_out(table: StoredTable, archive: ZipFile) -> int:
    count = 0
    with archive.open(f"{table.name}.jsonl", "w", force_zip64=True) as file:
        for row in table.read():
            file.write(json.dumps(row).encode() + b"\n")
            count += 1
    return count


def _make_tables(migrations: list[Any]) -> list[StoredTable]:
    executor = MigrationExecutor(connection)
    _require_known(migrations, executor.loader, "The backup")
    present = connection.introspection.table_names()
    if any(model._meta.db_table in present and model._base_manager.exists() for model in (Workspace, User)):
        raise CommandError("This database already holds data. Restore into a new data folder, or a new database.")
    if Cluster._meta.db_table in present and Cluster.running().exists():
        raise CommandError("Raíz is running on this database. Stop it first.")
    if set(executor.loader.applied_migrations) - set(migrations):
        raise CommandError("This database was set up by a newer Raíz than the backup. Restore into a new one.")
    latest = dict(sorted(one for one in migrations if one in executor.loader.graph.nodes))  # Of each app.
    executor.migrate(list(latest.items()))
    return _tables(executor.loader, migrations)


def _fill(tables: list[StoredTable], archive: ZipFile) -> None:
    place = "the database"
    try:
        with transaction.atomic(), connection.cursor() as cursor:  # Foreign keys are checked at its end.
            for table in tables:  # Migrations may have left rows, such as content types.
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(table.name)}")
            for table in tables:
                place = f"the table {table.name}"
                with archive.open(f"{table.name}.jsonl") as file:
                    _copy_in(table, file)
            place = "the work that was under way"
            leave_pending_to_team(tables[0].model._meta.apps)
            place = "the links between tables"
            for statement in connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables]):
                cursor.execute(statement)
    except db.Error as fault:  # Its text may quote a row.
        raise CommandError(f"{type(fault).__name__} in {place}. Nothing was restored.") from None


def _copy_in(table: StoredTable, file: IO[bytes]) -> None:
    while lines := file.readlines(BATCH_BYTES):
        table.write([json.loads(line) for line in lines])
