import json
import os
import stat
import subprocess
import sys
import tempfile

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from evals.privacy.operations import erase_patient, find_patient, update_policy
from evals.runs.engine.kinds import kinds
from evals.runs.engine.models import Run
from evals.runs.suggestions.operations import suggest_cases
from raiz.common.errors import Forbidden, InvalidInput, NotFound
from raiz.common.files import appearing_whole
from raiz.conversations.models import Conversation
from raiz.conversations.search.index import INDEX
from raiz.imports import jobs
from raiz.imports.operations import create_import
from raiz.whatsapp.models import Thread
from tests import factories as make
from tests.edge import call
from tests.factories import bot, contact, team
from tests.imports.files import zipped
from tests.scripted_model import BAD, Calls
from tests.whatsapp.conftest import graph, settle  # noqa: F401
from tests.whatsapp.meta import Meta, make_channel

PHONE = "+57 311 765 4321"
PATIENT = {"name": "Zuleima Quiroga", "phone": PHONE}
WORDS = ("zuleima", "quiroga", "7654321", "quimioterapia")


def tables_with(words):
    """The search index's own tables are purged by a sweep, which another test covers."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            text = str(cursor.fetchall()).lower()
            if not table.startswith(f"{INDEX}_") and any(word in text for word in words):
                found.add(table)
    return found


def test_no_table_holds_a_patients_words_after_every_kind_of_run(admin, model, work, graph):  # noqa: F811
    update_policy(admin, mask_personal_data=False)
    agent = make.make_agent(admin, integrationSkills=[make.SLOTS_TOOL | {"request": {"url": model.url}}])
    about = {"agentId": agent.id, "confirmCost": True}
    said = [contact("Soy Zuleima, voy a quimioterapia"), bot(f"{BAD} Zuleima"), team("Lo siento, Zuleima")]
    conversation = make.make_conversation(admin, agent, said, status="closed", contact=PATIENT)
    case = call("evalCases.update", admin, conversation.cases.get().id, status="kept", expectation="Quimioterapia")
    chat = "Aviso\n03/24/26 09:00 - {}: Mi quimioterapia\n03/24/26 09:01 - Clínica: Sí\n"
    chats = {f"Chat con {name}.txt": chat.format(name) for name in ("Zuleima Quiroga", PHONE)}
    upload = SimpleUploadedFile("Chat con Zuleima Quiroga.zip", zipped(chats))
    create_import(admin, agent.id, upload, answers={"business": "Clínica"})
    work()
    model.agent = "Claro, Zuleima"
    channel = make_channel(admin, agent)
    Meta(channel).delivers("Soy Zuleima")
    settle()
    Conversation.objects.filter(pk=channel.threads.get().pk).update(contact=PATIENT)
    model.agent = "Claro"
    work(make.make_evaluation(admin, agent, count=1))

    model.agent = [Calls("escalate_to_team", {"reason": "quimioterapia"}), "Claro, Zuleima"]
    replay = work(make.make_replay(admin, agent, repeats=2))
    model.agent = "Claro, Zuleima"
    work(make.make_replay(admin, agent, feedbackCaseId=case.id))
    live = work(make.make_evaluation(admin, agent, "live", window="all"))
    work(call("judgeChecks.create", admin, **about))
    work(call("modelComparisons.create", admin, models=[{"model": "agent"}, {"model": "small"}], **about))
    work(suggest_cases(admin, agent.id, about=["tools"]))
    model.agent = f"{BAD} Zuleima"
    work(call("improvements.create", admin, **about))
    model.judge = [{"themes": [{"name": "Quimioterapia", "expectation": "Ayudar"}]}, {"c1": 1}, None]
    work(call("themes.request", admin, live.id, confirmCost=True))
    for result in live.results.all():  # A real judge quotes the patient.
        result.findings = [finding | {"reason": "Zuleima"} for finding in result.findings]
        result.save()
    assert set(Run.objects.values_list("kind", flat=True)) == set(kinds())
    assert len(tables_with(WORDS)) >= 8

    patient = find_patient(admin, phone="3117654321")
    assert (len(patient.conversations), len(patient.same_name)) == (3, 1)
    erase_patient(admin, phone="3117654321", also=[one.id for one in patient.same_name])
    assert tables_with(WORDS) == set()
    assert replay.results.get().verdict and agent.imports.get().file_name == "Chat con … ….zip"


def test_a_patient_is_their_phone_in_any_agent_and_never_a_namesake_unasked(api, admin, editor, outsider, agent):
    def talk(actor=admin, agent=agent, **known):
        return make.make_conversation(actor, agent, contact=known).id

    own = [talk(**PATIENT), talk(agent=make.make_agent(admin), phone="311-765-4321")]
    namesake = talk(name="zuleima  quiroga")
    others = [
        talk(name=PATIENT["name"], phone="+57 310 765 4321"),
        talk(phone="+52 311 765 4321"),
        talk(),
        talk(outsider, make.make_agent(outsider), **PATIENT),
    ]
    found = api.post("/v1/raiz/patients/find", {"conversationId": own[0]}).json()
    assert [[one["id"] for one in found[name]] for name in ("conversations", "sameName")] == [own, [namesake]]
    assert found["messageCount"] == 4
    with pytest.raises(Forbidden):
        erase_patient(editor, phone=PHONE)
    with pytest.raises(InvalidInput):
        erase_patient(admin, phone=PHONE, also=[others[0]])
    with pytest.raises(NotFound):
        erase_patient(admin, phone="765 4321")
    assert [one.id for one in find_patient(admin, phone="3117654321").conversations] == own[1:]  # Two countries.
    assert api.post("/v1/raiz/patients/erase", {"phone": PHONE}).status_code == 204
    assert set(Conversation.objects.values_list("id", flat=True)) == {namesake, *others}


def test_whatsapps_id_finds_the_conversations_that_had_no_phone(admin, agent, graph):  # noqa: F811
    channel = make_channel(admin, agent)
    both = [make.make_conversation(admin, agent, contact=known) for known in (PATIENT, {})]
    for conversation in both:
        Thread.objects.create(conversation=conversation, channel=channel, user_id="CO.1")
    assert find_patient(admin, phone=PHONE).conversations == both


def test_the_dialog_says_what_will_go_before_it_goes(client, admin, agent):
    first, _ = (make.make_conversation(admin, agent, contact=PATIENT) for _ in range(2))
    client.force_login(admin.user)
    assert client.get(f"/conversations/{first.id}/erase-patient").context["patient"].message_count == 4
    assert agent.conversations.count() == 2
    client.post(f"/conversations/{first.id}/erase-patient")
    assert not agent.conversations.exists()


def test_an_import_of_somebody_else_with_the_same_first_name_keeps_its_name(admin, agent):
    for name in ("Zuleima Paz.txt", "Zuleima_Quiroga 2.txt", "573117654321.csv"):
        agent.imports.create(workspace=admin.workspace, file_name=name, status="failed")
    erase_patient(admin, conversation_id=make.make_conversation(admin, agent, contact=PATIENT).id)
    assert {record.file_name for record in agent.imports.all()} == {"Zuleima Paz.txt", "…_… 2.txt", "….csv"}


ERASE_ON_DISK = """
import json, sqlite3
from django.conf import settings
from django.db import connection
from raiz.conversations.search import index
with connection.cursor() as cursor:
    cursor.execute(f"CREATE TABLE {index.ENTRIES} (id INTEGER PRIMARY KEY, words TEXT)")
    index.install("default")
    cursor.execute(f"INSERT INTO {index.ENTRIES} VALUES (1, %s)", ["quimioterapia " * 2000])
    reader = sqlite3.connect(settings.DATABASES["default"]["NAME"])
    reader.execute("BEGIN").execute(f"SELECT * FROM {index.ENTRIES}")
    cursor.execute(f"DELETE FROM {index.ENTRIES}")
index.purge_erased()
reader.rollback()
for _ in range(2):
    files = list(settings.DATA_DIR.glob("raiz.sqlite3*"))
    is_held = any(b"quimioterapia" in one.read_bytes() for one in files)
    print(json.dumps([is_held, [one.stat().st_mode for one in files]]))
    index.purge_erased()
"""


@pytest.mark.slow
def test_the_database_is_private_and_keeps_no_erased_bytes_once_a_long_reader_ends(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "raiz.sqlite3").touch(0o644)
    env = os.environ | {"RAIZ_DATA_DIR": str(tmp_path), "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "raiz.settings"}
    output = subprocess.check_output([sys.executable, "-c", ERASE_ON_DISK], env=env, cwd=settings.ASSETS_DIR)
    (held_before, _), (held_after, modes) = map(json.loads, output.splitlines())
    assert (held_before, held_after) == (True, False)
    assert [mode & stat.S_IRWXO for mode in (tmp_path.stat().st_mode, *modes)] == [0] * 4


def test_an_upload_has_no_file_that_a_kill_could_leave(api, agent, tmp_path, monkeypatch, work):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    seen, real = [], jobs.reader_for
    for module in ("jobs", "operations"):
        monkeypatch.setattr(
            f"raiz.imports.{module}.reader_for", lambda one: seen.append(list(tmp_path.iterdir())) or real(one)
        )
    text = json.dumps({"externalId": "1", "messages": [contact("Hola")]}) + " " * 3_000_000
    api.post(
        "/v1/raiz/imports", {"agentId": agent.id, "file": SimpleUploadedFile("a.jsonl", text.encode())}, "multipart"
    )
    work()
    assert seen == [[], []] and agent.conversations.exists()


@pytest.mark.parametrize("is_linux", [True, False])
def test_a_backup_has_no_name_until_it_is_whole(tmp_path, monkeypatch, is_linux):
    if not is_linux:
        monkeypatch.setattr(os, "O_TMPFILE", 0, raising=False)
    with appearing_whole(tmp_path / "copy.zip") as file:
        file.write(b"rows")
        assert list(tmp_path.iterdir()) == []
    assert [(one.read_bytes(), stat.S_IMODE(one.stat().st_mode)) for one in tmp_path.iterdir()] == [(b"rows", 0o600)]
