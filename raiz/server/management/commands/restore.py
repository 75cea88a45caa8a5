from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from raiz.server.backups.archive import restore


class Command(BaseCommand):
    help = "Fills a new database, SQLite or PostgreSQL, from a backup of either."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--without-secrets", action="store_true", help="go on though the secret key was lost")

    def handle(self, *, file: Path, without_secrets: bool, **options: Any) -> None:
        try:
            rows = restore(file, without_secrets=without_secrets)
        except OSError as fault:
            raise CommandError(f"Cannot read {file}: {fault.strerror}.") from None
        self.stdout.write(f"Restored {rows:,} rows.")
