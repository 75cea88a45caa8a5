import json

import pytest
from click.testing import CliRunner

from raiz.remote.commands import remote
from raiz.workspaces.operations.credentials import create_key
from tests.factories import FLOW, SLOTS_TOOL, make_agent


@pytest.fixture
def agent(editor):
    instructions = "Agendas citas.  \nSin inventar: no\n\n"
    return make_agent(
        editor, instructions=instructions, flow=FLOW, integrationSkills=[SLOTS_TOOL], settings={"evalGate": True}
    )


@pytest.fixture
def key(admin):
    _, key = create_key(admin, name="CI", scopes=["raiz:agents:write", "raiz:conversations:read"])
    return key


@pytest.fixture
def raiz(live_server, key, agent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("raiz.remote.commands.POLL_EVERY", 0.05)
    (tmp_path / "change.json").write_text(json.dumps({"instructions": "Ofrece otra sede."}), "utf-8-sig")

    def run(*words, key=key):
        arguments = [*words, "--url", live_server.url, "--agent", agent.id]
        return CliRunner().invoke(remote, arguments, env={"RAIZ_API_KEY": key}, catch_exceptions=False)

    return run
