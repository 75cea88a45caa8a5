"""Records what a release stores, for `test_upgrading.py`. Copy it into that release's `tests/`, and run there:

    RECORD_INTO=FOLDER pytest tests/record.py
    RECORD_INTO=FOLDER .ci/postgres pytest tests/record.py

Each run adds its database, a backup of it, and what the API answered about everything in it.
"""

import json
import lzma
import os
import subprocess
from pathlib import Path

from django.conf import settings as django_settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from tests.scripted_model import BAD, Raw
from tests.whatsapp.conftest import graph, settle  # noqa: F401
from tests.whatsapp.meta import Meta, make_channel

SECRET_KEY, PASSWORD, SECRET = "the key of a recorded release", "una clave bien larga", "clave-de-la-agenda"


def test_record(work, model, graph, request, settings, monkeypatch):  # noqa: F811
    settings.SECRET_KEY = SECRET_KEY
    monkeypatch.setattr("django_q.conf.Conf.SECRET_KEY", SECRET_KEY)
    admin, api = request.getfixturevalue("admin"), request.getfixturevalue("api")
    admin.user.set_password(PASSWORD)
    admin.user.save()

    def send(method, address, **body):
        response = getattr(api, method)(f"/v1/raiz{address}", body)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def start(address, **body):
        return send("post", address, confirmCost=True, **body)["id"]

    call_command("example", "--workspace", admin.workspace.name)
    agent = admin.workspace.agents.get()
    of_agent, instructions = {"agentId": agent.id}, agent.content.instructions
    send("put", "/secrets/AGENDA", value=SECRET, host="agenda.example")
    send("patch", "/privacy", retentionDays=3650)
    send("patch", f"/agents/{agent.id}", settings={"evalGate": True})

    changed = {"instructions": f"{instructions}\nSaluda siempre."}
    proof = start("/eval-runs", **of_agent, candidate=changed, repeats=2)
    work()
    send("patch", f"/agents/{agent.id}", **changed, evalRunId=proof)
    draft = send("patch", f"/agents/{agent.id}/draft", instructions=f"{instructions}\nSé breve.")
    model.agent = BAD
    failed = start("/eval-runs", **of_agent, candidate=draft["candidate"], name="Breve")
    simulation = {"origin": "simulated", "count": 3, "behavior": "El paciente quiere mover su cita de sede."}
    simulated = start("/evaluations", **of_agent, name="Simulada", **simulation)
    work()
    model.agent = None
    kept = send("get", f"/eval-cases?status=kept&agentId={agent.id}")["data"]
    start("/eval-runs", **of_agent, feedbackCaseId=next(case["id"] for case in kept if case["expectation"]))
    start(f"/evaluations/{simulated}/repeat")
    start("/evaluations", **of_agent, name="En vivo", origin="live", window="all", count=8)
    start("/judge-checks", **of_agent)
    start("/monitors", **of_agent, name="Diario", every="day")
    send("post", f"/eval-runs/{start('/eval-runs', **of_agent)}/cancel")
    chat = {
        "id": "importada",
        "messages": [{"role": "user", "content": "Hola"}, {"role": "assistant", "content": "Sí"}],
    }
    upload = SimpleUploadedFile("chats.jsonl", json.dumps(chat).encode())
    assert api.post("/v1/raiz/imports", of_agent | {"file": upload}, format="multipart").status_code < 300
    work()
    model.judge = [{"themes": [{"name": "Responde mal", "expectation": "Responder bien."}]}, None]
    send("post", f"/evaluations/{simulated}/themes", confirmCost=True)
    work()
    send("post", "/opinions", resultId=send("get", f"/eval-runs/{failed}")["results"][0]["id"], agrees=False)
    send("post", f"/agents/{agent.id}/test-chats")
    Meta(make_channel(admin, agent)).delivers("Buenas, necesito una cita")
    settle()
    model.agent = Raw(401)
    start("/eval-runs", **of_agent, name="Sin clave")
    work()
    start("/eval-runs", **of_agent, name="En cola")

    answers = {}

    def read(address):
        answers[address] = send("get", address)
        return answers[address]

    for listed, parts in {
        "/agents?": ["", "/versions", "/draft", "/setting-changes"],
        "/conversations?": [""],
        "/conversations?origin=simulated&": [""],
        "/conversations?origin=playground&": [""],
        "/conversations?q=ayuno&": [],
        "/imports?": ["", "/lines"],
        "/eval-cases?": [],
        "/eval-runs?": [""],
        "/evaluations?": ["", "/results", "/snapshot", "/map"],
        "/judge-checks?": [""],
        "/opinions?": [],
        "/monitors?": ["", "/checks"],
    }.items():
        rows = read(f"{listed}limit=100")["data"]
        assert rows, listed
        for row in rows:
            for part in parts:
                read(f"{listed.partition('?')[0]}/{row['id']}{part}")
    assert read(f"/evaluations/{simulated}/themes")["themes"]
    read("/privacy")

    folder = Path(os.environ["RECORD_INTO"])
    recorded = {"key": api.defaults["HTTP_AUTHORIZATION"]}
    files = {
        "openapi.json": api.get("/v1/openapi.json").content,
        f"{connection.vendor}-answers.json": json.dumps(recorded | {"answers": answers}).encode(),
        f"{connection.vendor}-database": _database(),
    }
    for name, content in files.items():
        (folder / f"{name}.xz").write_bytes(lzma.compress(content))
    call_command("backup", folder / f"{connection.vendor}-backup.zip")


def _database():
    if connection.vendor == "sqlite":
        copy = django_settings.DATA_DIR / "copy.sqlite3"
        connection.cursor().execute("VACUUM INTO %s", [str(copy)])
        return copy.read_bytes()
    address = f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/{connection.settings_dict['NAME']}"
    dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-privileges", address])
    return b"".join(
        line for line in dump.splitlines(keepends=True) if not line.startswith((b"\\restrict", b"\\unrestrict"))
    )
