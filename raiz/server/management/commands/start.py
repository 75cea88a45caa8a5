from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from raiz.accounts.operations.invitations import setup_path
from raiz.jobs import clusters
from raiz.jobs.migrating import one_at_a_time
from raiz.jobs.supervisor import supervise
from raiz.server.web import web
from raiz.server.workers import workers
from raiz.trial.models import trial_is_offered
from raiz.trial.service import trial_model
from raiz.trial.terminal import use_local_model
from raiz.whatsapp.service import whatsapp
from raiz.workspaces.models import Workspace


class Command(BaseCommand):
    help = "Migrates, then runs the web server and the workers until stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="load the example clinic")
        parser.add_argument(
            "--demo-if-new", action="store_true", help="load it only on a first start, with no model or public URL set"
        )
        parser.add_argument(
            "--local-model",
            nargs="?",
            const="",
            metavar="FILE",
            help="serve a small trial model on this machine: a GGUF file, or one that is downloaded",
        )

    def handle(
        self, *, host: str, port: int, demo: bool, demo_if_new: bool, local_model: str | None, **options: Any
    ) -> None:
        try:
            server = web(host, port)
        except (OSError, OverflowError) as fault:
            raise CommandError(f"Cannot listen on {host}:{port}. Choose another with --port. ({fault})") from None
        with one_at_a_time():
            call_command("migrate", verbosity=0)
            if local_model is not None:
                use_local_model(local_model)
            if demo or (demo_if_new and _is_being_tried_out()):
                call_command("example")
        settings.ALLOWED_HOSTS.append(host)
        address = settings.RAIZ_PUBLIC_URL or f"http://{'127.0.0.1' if host in ('0.0.0.0', '::') else host}:{port}"
        self.stdout.write(f"Raíz is at {address}. Ctrl-C stops it.")
        if path := setup_path():
            self.stdout.write(f"Create the admin account with this one-time link: {address}{path}")
        self.stdout.flush()
        supervise([workers(), whatsapp(), server, trial_model()], clusters.beat, clusters.leave)


def _is_being_tried_out() -> bool:
    return trial_is_offered() and not settings.RAIZ_PUBLIC_URL and not Workspace.objects.exists()
