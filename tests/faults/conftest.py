import subprocess

import environ
import pytest
from django.conf import settings
from django.db import connection

from tests.faults.processes import Raiz


@pytest.fixture
def launch(transactional_db, model, tmp_path):
    """`launch("worker")` starts that command on the test's database and model. All are killed afterwards."""
    launched = []

    def launch_one(*words, **overrides):
        launched.append(Raiz(tmp_path, *words, **overrides))
        return launched[-1]

    yield launch_one
    for raiz in launched:
        raiz.kill()
        print(raiz.log.read_text())


@pytest.fixture
def own_postgres(transactional_db):
    """Moves the test to an empty PostgreSQL that it may break, and returns that server's pg_ctl."""
    if connection.vendor != "postgresql":
        pytest.skip("Only PostgreSQL has a server to restart.")
    command = [settings.ASSETS_DIR / ".ci/postgres", "sh", "-c", 'echo "$DATABASE_URL $POSTGRES_CTL"; cat']
    usual = dict(connection.settings_dict)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        url, control = server.stdout.readline().split()
        connection.close()
        connection.settings_dict.update(environ.Env.db_url_config(url))
        try:
            yield lambda *words: subprocess.run([control, *words], check=True)
        finally:
            connection.close()
            connection.settings_dict.update(usual)
