from typing import Any

from django.core.management.base import BaseCommand, CommandError

from raiz.workspaces.encryption import reencrypt


class Command(BaseCommand):
    help = "Encrypts stored secrets again under the current secret key, so that the old keys can be dropped."
    requires_migrations_checks = True

    def handle(self, **options: Any) -> None:
        done, unreadable = reencrypt()
        self.stdout.write(f"Secrets now under the current key: {done}.")
        if unreadable:
            raise CommandError(
                f"Secrets that no key could read, left as they were: {unreadable}. "
                "Add their key to RAIZ_OLD_SECRET_KEYS and run this again, or enter them again in Settings."
            )
