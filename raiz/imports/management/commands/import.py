import gc
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from raiz.agents.models import Agent
from raiz.common.access import Actor
from raiz.common.errors import DomainError
from raiz.common.json import Json, storable
from raiz.imports.models import Import, ImportStatus, LineOutcome
from raiz.imports.operations import discard_import, import_file
from raiz.imports.serializers import AnswersInput
from raiz.web.serializers import validated

FLAGS = {"business": "--business NAME", "dateOrder": "--date-order ORDER"}
SHOWN_CHOICES = 20


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} has no '='")
    return name, value


class Command(BaseCommand):
    help = "Imports conversations as closed live traffic, from JSON Lines, JSON, CSV, XLSX or a WhatsApp export."
    requires_system_checks = []  # They would load every page of the site.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
        parser.add_argument("--agent", metavar="ID", required=True)
        parser.add_argument("--at", metavar="TIME", help="the time of messages that have none, in RFC 3339")
        parser.add_argument("--business", metavar="NAME", help="the author of a WhatsApp export who is the business")
        parser.add_argument("--written-by", choices=["agent", "person"], help="who wrote its side (default: agent)")
        parser.add_argument("--date-order", choices=["dmy", "mdy"], help="for a file whose dates read both ways")
        parser.add_argument("--transfer-tool", metavar="NAME", help="a tool of yours that hands over, or several: a,b")
        repeated: Json = {"type": pair, "action": "append", "default": []}
        parser.add_argument("--column", metavar="FIELD=HEADING", help="such as text=Detalle", **repeated)
        parser.add_argument("--role", metavar="WORD=ROLE", help="ROLE is contact, agent, team or skip", **repeated)

    def handle(self, *args: Any, **options: Any) -> None:
        gc.set_threshold(20_000)  # As in a worker. At Python's own 700, every batch is scanned many times over.
        agent = Agent.objects.filter(pk=storable(options["agent"])).first()
        if agent is None:
            raise CommandError(
                f"There is no agent {options['agent']!r}. Its id starts with agt_, and is in its address."
            )
        named = {"at": "at", "business": "business", "writtenBy": "written_by", "dateOrder": "date_order"}
        named |= {"transferTool": "transfer_tool"}
        data = {key: options[option] for key, option in named.items() if options[option]}
        data |= {f"{kind}.{name}": value for kind in ("column", "role") for name, value in options[kind]}
        were_whole = [self.take(Actor.system(agent.workspace), agent, path, data) for path in options["files"]]
        if not all(were_whole):
            raise CommandError("Not everything was imported. Correct what is named above, and run this again.")

    def take(self, actor: Actor, agent: Agent, path: Path, data: Json) -> bool:
        """Import and report one file, and tell whether nothing in it was bad."""
        name = storable(str(path))
        if not path.is_file():
            self.stderr.write(f"{name}: There is no such file.")
            return False
        try:
            given = validated(AnswersInput, data)
            record = import_file(actor, agent.id, path, answers=given["answers"], at=given.get("at"))
        except (DomainError, OSError) as error:
            self.stderr.write(f"{name}: {error}")
            return False
        if record.status == ImportStatus.WAITING:
            for question in record.questions:
                if question["answer"] is None:
                    self.stderr.write(f"{name}: {self.how_to_answer(question)}")
            discard_import(actor, record.id)
            return False
        self.report(name, record)
        return record.status == ImportStatus.COMPLETED and not record.bad

    def how_to_answer(self, question: Json) -> str:
        kind, _, subject = question["key"].partition(".")
        flag = FLAGS.get(kind) or f"--{kind} '{subject}={'HEADING' if kind == 'column' else 'ROLE'}'"
        choices = ", ".join([repr(choice) for choice in question["choices"]][:SHOWN_CHOICES])
        return f"{question['prompt']} Give {flag}" + (f", one of: {choices}." if choices else ".")

    def report(self, name: str, record: Import) -> None:
        for question in record.questions:
            self.stdout.write(f"{name}: {question['prompt']} {question['choices'][question['answer']]}")
        unit = "item" if record.format == "json" else "line"
        for line in record.lines.exclude(reason=None).order_by("part", "line").iterator():
            stream = self.stderr if line.outcome == LineOutcome.BAD else self.stdout
            stream.write(f"{', '.join(filter(None, [name, line.part]))}, {unit} {line.line}: skipped. {line.reason}")
        if record.error_message:
            self.stderr.write(f"{name}: {record.error_message}")
        self.stdout.write(
            f"{name}: took {record.messages} messages. Conversations: {record.added} new, {record.grown} extended, "
            f"{record.known} already there. Skipped: {record.bad} bad, {record.ignored} not messages."
        )
