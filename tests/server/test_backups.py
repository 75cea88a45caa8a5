import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection

from raiz.imports.models import Chunk
from raiz.server.backups import archive
from raiz.server.backups.tables import tables_of
from raiz.workspaces.models import Workspace
from raiz.workspaces.operations.credentials import set_secret
from tests.edge import call
from tests.factories import FLOW, SLOTS_TOOL, make_agent, make_evaluation, make_kept_case, make_replay

SECRET = "clave-de-la-agenda"
DJANGOS_OWN = {"auth_permission", "django_content_type"}  # A real `migrate` fills them, and a test's does not.


def everything():
    """Every row as the models read it, which is not how a backup does."""
    return {
        table.name: list(table.model._base_manager.order_by("pk").values())
        for table in tables_of(apps)
        if table.name not in DJANGOS_OWN
    }


def empty_the_database():
    call_command("flush", interactive=False, reset_sequences=True, verbosity=0)


def raiz_on_sqlite(folder, *words):
    environment = {"PATH": os.environ["PATH"], "RAIZ_DATA_DIR": "data", "RAIZ_SECRET_KEY": settings.SECRET_KEY}
    subprocess.run([sys.executable, settings.ASSETS_DIR / "manage.py", *words], cwd=folder, env=environment, check=True)


def rewrite(path, name, change):
    with ZipFile(path) as original:
        members = {member: original.read(member) for member in original.namelist()}
    with ZipFile(path, "w") as changed:
        for member, content in members.items():
            changed.writestr(member, change(content) if member == name else content)


@pytest.fixture
def backup(transactional_db, agent, tmp_path):
    call_command("backup", tmp_path / "raiz.zip")
    return tmp_path / "raiz.zip"


def test_everything_comes_back_the_same_by_way_of_another_database(work, admin, model, tmp_path):
    """Under PostgreSQL this moves to SQLite, and from there to PostgreSQL."""
    agent = make_agent(admin, name="Citas ñ 🦷", flow=FLOW, integrationSkills=[SLOTS_TOOL])
    make_kept_case(admin, agent)
    work(make_replay(admin, agent)), work(make_evaluation(admin, agent)), make_evaluation(admin, agent)
    set_secret(admin, "AGENDA", host="agenda.example.com", value=SECRET)
    upload = agent.imports.create(workspace=admin.workspace, file_name="chat.zip")
    upload.chunks.create(data=bytes(range(256)))
    before = everything()

    call_command("backup", tmp_path / "first.zip")
    raiz_on_sqlite(tmp_path, "restore", "first.zip")
    raiz_on_sqlite(tmp_path, "backup", "second.zip")
    empty_the_database()
    call_command("restore", tmp_path / "second.zip")

    assert everything() == before
    assert SECRET in str(before) and (tmp_path / "first.zip").stat().st_mode & 0o077 == 0
    with ZipFile(tmp_path / "first.zip") as made:
        assert not any(SECRET.encode() in made.read(name) for name in made.namelist())
    assert len(call("conversations.list", admin, q="norte").rows) == 1
    assert upload.chunks.create(data=b"").pk == max(Chunk.objects.values_list("pk", flat=True))


def test_a_backup_is_of_one_moment_and_keeps_no_writer_waiting(transactional_db, editor, tmp_path, monkeypatch):
    def copy_while_others_write(table, file):
        count = copy_out(table, file)
        other.submit(make_agent, editor).result(10)
        return count

    copy_out = archive._copy_out
    monkeypatch.setattr(archive, "_copy_out", copy_while_others_write)
    with ThreadPoolExecutor(1) as other:
        call_command("backup", tmp_path / "raiz.zip")
        other.submit(lambda: connection.close())
    with ZipFile(tmp_path / "raiz.zip") as made:
        rows = json.loads(made.read("manifest.json"))["rows"]
    assert (rows["workspaces_workspace"], rows["agents_agent"], rows["agents_agentversion"]) == (1, 0, 0)


def test_nothing_is_overwritten(backup):
    with pytest.raises(CommandError, match="already exists"):
        call_command("backup", backup)
    with pytest.raises(CommandError, match="already holds data"):
        call_command("restore", backup)


def test_another_secret_key_is_refused_unless_the_secrets_are_given_up(backup, settings):
    empty_the_database()
    settings.SECRET_KEY = "another"
    with pytest.raises(CommandError, match="another secret key"):
        call_command("restore", backup)
    call_command("restore", backup, "--without-secrets")
    assert Workspace.objects.get().agents.get().name == "Citas"


@pytest.mark.parametrize(
    ("name", "change", "refusal"),
    [
        ("manifest.json", lambda text: text.replace(b"0001_initial", b"9999_later"), "newer Raíz"),
        ("agents_agent.jsonl", lambda text: text[:-9], "damaged"),
        ("workspaces_workspace.jsonl", lambda text: b"", "Nothing was restored"),
    ],
)
def test_a_backup_that_cannot_be_restored_whole_restores_nothing(backup, name, change, refusal):
    empty_the_database()
    rewrite(backup, name, change)
    with pytest.raises(CommandError, match=refusal):
        call_command("restore", backup)
    assert everything()["workspaces_user"] == []


def test_a_wrong_path_gets_a_plain_message(backup, tmp_path):
    (tmp_path / "notes.txt").write_text("Hola")
    for command, path in [("backup", "none/raiz.zip"), ("restore", "none.zip"), ("restore", "notes.txt")]:
        with pytest.raises(CommandError, match=path):
            call_command(command, tmp_path / path)
