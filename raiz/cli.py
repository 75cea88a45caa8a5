import io
import os
import sys

from django.core.management import execute_from_command_line

REMOTE_COMMANDS = ("replay", "pull", "push")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Commands print names that a terminal may have no letters for.
        sys.stdout.reconfigure(errors="backslashreplace")
    command = sys.argv[1] if sys.argv[1:] else "help"
    if command in REMOTE_COMMANDS:
        # Before Django starts, which would make a data folder on a machine that only calls the API.
        from raiz.remote.commands import remote

        remote()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "raiz.settings")
    execute_from_command_line()
    if command in ("help", "--help", "-h") and not sys.argv[2:]:
        print("\n[a running Raíz, through its API]", *REMOTE_COMMANDS, sep="\n    ")
