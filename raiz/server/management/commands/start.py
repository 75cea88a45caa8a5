from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser

from raiz.accounts.first_visit import setup_path
from raiz.server.supervisor import supervise
from raiz.server.web import web
from raiz.server.workers import workers


class Command(BaseCommand):
    help = "Migrates, then runs the web server and the workers until stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="load the example clinic")

    def handle(self, *, host: str, port: int, demo: bool, **options: Any) -> None:
        try:
            server = web(host, port)
        except (OSError, OverflowError) as fault:
            raise CommandError(f"Cannot listen on {host}:{port}. Choose another with --port. ({fault})") from None
        call_command("migrate", verbosity=0)
        if demo:
            call_command("example")
        settings.ALLOWED_HOSTS.append(host)
        address = settings.RAIZ_PUBLIC_URL or f"http://{'127.0.0.1' if host in ('0.0.0.0', '::') else host}:{port}"
        self.stdout.write(f"Raíz is at {address}. Ctrl-C stops it.")
        if path := setup_path():
            self.stdout.write(f"Create the admin account with this one-time link: {address}{path}")
        self.stdout.flush()
        supervise([workers(), server])
