from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from raiz.server.backups.archive import back_up


class Command(BaseCommand):
    help = "Writes the whole database to a new file, even while Raíz runs."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        if file.exists():
            raise CommandError(f"{file} already exists. Choose another name.")
        try:
            rows = back_up(file)
        except OSError as fault:
            raise CommandError(f"Cannot write {file}: {fault.strerror}.") from None
        self.stdout.write(f"{file} holds {rows:,} rows. Keep the secret key too, in another place: it is not in there.")
