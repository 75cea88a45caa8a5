import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from raiz.workspaces.providers import lineup_of
from tests.upgrade.test_upgrading import recorded, replace_database

SAVED = {
    "server": {"base_url": "http://own.example/v1", "model": "qwen", "judge_model": "large"},
    "openai": {"customer_model": "arbolito/top"},
}


@pytest.mark.django_db(transaction=True)
def test_the_one_connection_in_a_backup_of_the_release_keeps_its_meaning(model, tmp_path):
    replace_database(tmp_path, recorded(f"{connection.vendor}-database"))
    old = MigrationLoader(None).project_state(("workspaces", "0001_initial")).apps
    for name, fields in SAVED.items():
        workspace = old.get_model("workspaces", "Workspace").objects.create(id=name, name=name)
        old.get_model("workspaces", "ModelConnection").objects.create(workspace=workspace, api_key="sk-own", **fields)
    call_command("backup", tmp_path / "backup.zip")
    replace_database(tmp_path)
    call_command("restore", tmp_path / "backup.zip")  # It fills the old tables, and then migrates them.

    own, openai = map(lineup_of, SAVED)
    assert (own.resolve("arbolito/agile"), own.judge, own.customer) == ("qwen", "large", "qwen")
    assert (own.locate("qwen")[0].url, own.locate("qwen")[0].api_key) == ("http://own.example/v1", "sk-own")
    assert (openai.resolve("arbolito/agile"), openai.judge) == ("gpt-6-luna", "gpt-6.2-sol")
    assert (openai.customer, openai.main.kind) == ("gpt-6.3-astra", "openai")
