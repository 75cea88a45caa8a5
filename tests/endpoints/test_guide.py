import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from click.testing import CliRunner

from raiz.agents.operations.agents import get_agent
from raiz.remote.commands import remote
from raiz.workspaces.operations.credentials import create_key
from tests.factories import make_agent

GUIDE = (Path(__file__).parents[2] / "docs/endpoints.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


@contextmanager
def deployed(source, port, release):
    process = subprocess.Popen([sys.executable, "-c", source], env=os.environ | {"PORT": str(port), "RELEASE": release})
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield
    finally:
        process.terminate()
        process.wait()


def test_the_guides_agent_fails_and_then_passes_the_gate(
    admin, live_server, background_worker, settings, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("raiz.remote.commands.POLL_EVERY", 0.05)
    settings.RAIZ_ALLOWED_TOOL_HOSTS = ["127.0.0.1"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    endpoint = {"protocol": "raiz", "url": f"http://127.0.0.1:{port}", "release": "1"}
    agent = make_agent(admin, endpoint=endpoint, settings={"evalGate": True})
    _, key = create_key(admin, name="CI", scopes=["raiz:agents:write", "raiz:conversations:read"])
    environment = {"RAIZ_URL": live_server.url, "RAIZ_API_KEY": key, "RAIZ_AGENT": agent.id}

    def exit_codes(script, release):
        return [
            CliRunner().invoke(remote, line.split()[1:], env=environment).exit_code
            if line.startswith("raiz ")
            else subprocess.run(["sh", "-c", line], env=os.environ | {"RELEASE": release}).returncode
            for line in script.splitlines()
        ]

    (source, mended), (on_a_change, on_main) = blocks("python"), blocks("sh")
    assert exit_codes(blocks("bash")[0].split("\n", 1)[1], "") == [0, 0]
    (tmp_path / "agent/tests/urgencias.yaml").write_text(blocks("yaml")[0], "utf-8")
    with deployed(source, port, "1"):
        assert exit_codes(on_a_change, "1") == [0, 1]
    with deployed(source.replace("class Agent", f"{mended}\nclass Agent"), port, "2"):
        assert exit_codes(on_a_change, "3") == [0, 2]
        assert exit_codes(on_a_change + on_main, "2") == [0, 0, 0, 0]
    published = get_agent(admin, agent.id)
    assert (published.content.endpoint.release, published.live.is_tested) == ("2", True)
