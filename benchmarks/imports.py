"""Times the `import` command on a file of each format, each into a fresh SQLite database.

python -m benchmarks.imports [--messages 100000] [--per-conversation 10] [FORMAT...]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby
from multiprocessing import Process
from pathlib import Path

FORMATS = ["jsonl", "json", "csv", "xlsx", "txt"]
MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
MAKE_AGENT = """
from raiz.agents.operations.agents import create_agent
from raiz.common.access import Actor
from raiz.workspaces.models import Workspace
print(create_agent(Actor.system(Workspace.objects.create(name="Clínica")), name="Citas", instructions="…").id)
"""


def rows(count: int, length: int) -> Iterator[tuple[str, str, str, datetime]]:
    for number in range(count):
        conversation, position = divmod(number, length)
        sent = datetime(1971, 1, 1, tzinfo=UTC) + timedelta(hours=25 * conversation, seconds=number)
        text = f"Mensaje {number}: quisiera saber si hay cita, mañana o el jueves, en la sede Norte."
        yield f"c{conversation}", "agent" if position % 2 else "contact", text, sent


def write(path: Path, count: int, length: int) -> None:
    header = ("conversación", "rol", "mensaje", "fecha")
    table = ((*row[:3], f"{row[3]:%d/%m/%Y %H:%M:%S}") for row in rows(count, length))
    bodies = (
        {
            "externalId": key,
            "messages": [{"role": row[1], "text": row[2], "sentAt": row[3].isoformat()} for row in said],
        }
        for key, said in groupby(rows(count, length), key=lambda row: row[0])
    )
    if path.suffix == ".xlsx":
        from openpyxl import Workbook

        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        for cells in [header, *table]:
            sheet.append(cells)
        book.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        match path.suffix:
            case ".jsonl":
                file.writelines(json.dumps(body) + "\n" for body in bodies)
            case ".json":
                json.dump(list(bodies), file)
            case ".csv":
                csv.writer(file).writerows([header, *table])
            case ".txt":
                file.writelines(f"{sent} - {role}: {text}\n" for _key, role, text, sent in table)


def measure(suffix: str, count: int, length: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"chats.{suffix}"
        writer = Process(target=write, args=(path, count, length))  # A child's peak memory starts at its parent's.
        writer.start()
        writer.join()
        env = os.environ | {"RAIZ_DATA_DIR": folder, "DATABASE_URL": ""}
        subprocess.run([*MANAGE, "migrate", "-v0"], env=env, check=True)
        agent = subprocess.check_output([*MANAGE, "shell", "-v0", "-c", MAKE_AGENT], env=env, text=True).strip()

        started = time.perf_counter()
        command = [*MANAGE, "import", "--agent", agent, "--business", "agent", str(path)]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            report = process.stdout.read()
            _pid, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status or f"took {count} messages" not in report:
            sys.exit(f"{suffix}: the import did not take every message.\n{report}")
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(
            f"{suffix:5} {path.stat().st_size / 2**20:5.1f} MB file  {seconds:5.1f} s  "
            f"{usage.ru_utime + usage.ru_stime:5.1f} s of CPU  {peak:4.0f} MB at peak",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=FORMATS, help=", ".join(FORMATS))
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--per-conversation", type=int, default=10)
    arguments = parser.parse_args()
    for suffix in arguments.formats:
        measure(suffix, arguments.messages, arguments.per_conversation)
