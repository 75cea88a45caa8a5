from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from raiz.common.access import KEY_SCOPES, Actor
from raiz.common.errors import DomainError
from raiz.jobs.migrating import one_at_a_time
from raiz.web.serializers import validated
from raiz.workspaces.models import Workspace
from raiz.workspaces.operations.credentials import create_key
from raiz.workspaces.serializers import KeyInput


class Command(BaseCommand):
    help = "Creates the workspace if needed, and prints a new API key as the last line."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--workspace", required=True, metavar="NAME")
        parser.add_argument("--scopes", default=",".join(KEY_SCOPES), help="comma-separated; default: %(default)s")
        parser.add_argument("--name", default="Command line", help="how Settings and history show the key")

    def handle(self, *, workspace: str, scopes: str, name: str, **options: Any) -> None:
        if not 0 < len(workspace := workspace.strip()) <= 200 or not workspace.isprintable():
            raise CommandError("Give the workspace a name of 1 to 200 printable characters.")
        with one_at_a_time():
            call_command("migrate", verbosity=0, skip_checks=True)
        try:
            with transaction.atomic():
                actor = Actor.system(Workspace.objects.get_or_create(name=workspace)[0])
                given = validated(KeyInput, {"name": name, "scopes": [scope.strip() for scope in scopes.split(",")]})
                _, token = create_key(actor, **given)
        except DomainError as error:
            raise CommandError(f"{error.message} The scopes are: {', '.join(KEY_SCOPES)}.") from None
        self.stdout.write(f"A new key for {workspace}. It is not shown again:\n{token}")
