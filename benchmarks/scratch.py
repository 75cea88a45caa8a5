"""An empty installation for a benchmark, away from the developer's own data, settings and model."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]
BROWSERS = ["chromium", "chromium-browser", "google-chrome", "chrome", "chromium-headless-shell"]


@contextmanager
def scratch() -> Iterator[dict]:
    """Yields the `env` and `cwd` of its processes. With DATABASE_URL, it gets a database of its own on that server."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RAIZ_", "OPENAI_"))}
    with tempfile.TemporaryDirectory(prefix="raiz-bench-") as folder, _database() as url:
        own = {"RAIZ_DATA_DIR": folder, "DATABASE_URL": url, "RAIZ_RATE_LIMIT": "0", "PYTHONPATH": str(ROOT)}
        own["RAIZ_LOG_LEVEL"] = "WARNING"
        yield {"env": inherited | own, "cwd": folder}


def chromium() -> str:
    found = filter(None, map(shutil.which, BROWSERS))
    return next(found, None) or sys.exit("Install Chromium or Chrome, and put it on PATH.")


def database_name() -> str:
    return "PostgreSQL" if os.environ.get("DATABASE_URL") else "SQLite"


@contextmanager
def _database() -> Iterator[str]:
    server, name = os.environ.get("DATABASE_URL", ""), f"raiz_bench_{secrets.token_hex(4)}"
    if not server:
        yield ""
        return
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
