from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from evals.example.operations import CLINIC, load
from raiz.common.access import Actor
from raiz.common.errors import DomainError
from raiz.remote.parsing import BadFile
from raiz.web.serializers import Input, Name, validated
from raiz.workspaces.models import Workspace

FIRST_WORKSPACE = "Clínica Andina"


class Options(Input):
    workspace = Name(allow_null=True)


class Command(BaseCommand):
    help = "Loads the example clinic, or an agent's folder or file. Loading it again adds nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, default=CLINIC, help="the example's own, if left out")
        parser.add_argument("--workspace", metavar="NAME", help="created if needed; the oldest one, if left out")

    def handle(self, *, folder: Path, workspace: str | None, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        try:
            with transaction.atomic():
                chosen = _workspace(validated(Options, {"workspace": workspace})["workspace"])
                agents_before = chosen.agents.count()
                agent = load(Actor.system(chosen), folder)
        except (DomainError, BadFile) as error:
            raise CommandError(f"Nothing was loaded. {error}") from None
        if chosen.agents.count() == agents_before:
            self.stdout.write(f"«{chosen.name}» already has «{agent.name}» ({agent.id}), so nothing was added.")
        else:
            counts = f"{agent.conversations.count()} conversations and {agent.cases.count()} cases"
            self.stdout.write(f"Loaded «{agent.name}» ({agent.id}) into «{chosen.name}», with {counts}.")


def _workspace(name: str | None) -> Workspace:
    if name is None and (oldest := Workspace.objects.order_by("id").first()):
        return oldest
    return Workspace.objects.get_or_create(name=name or FIRST_WORKSPACE)[0]
