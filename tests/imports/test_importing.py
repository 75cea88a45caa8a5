from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone
from django_q.models import OrmQ
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.cases.models import Case
from raiz.common.errors import Forbidden, InvalidState, NotFound
from raiz.conversations.models import Conversation
from raiz.conversations.serializers import MessageInput
from raiz.imports import jobs
from raiz.imports.models import Chunk, Import
from raiz.imports.operations import continue_import, create_import, discard_import, get_import, undo_import
from raiz.imports.serializers import ImportedMessageInput
from raiz.jobs.leases import LeaseLost
from tests.edge import call
from tests.imports.files import chat, json_lines

SHORT = chat("a", "contact: Hola", "agent: No hay")
LONG = chat("a", "contact: Hola", "agent: No hay", "team: Sí hay", "contact: ¿Cuándo?", "agent: Hoy", "team: Mañana")
OTHER = chat("b", "contact: Buenas")
EXPORT = "03/04/26 09:00 - Ana: Hola\n03/04/26 09:01 - Clínica: ¿Qué sede?\n"


@pytest.fixture
def upload(editor, agent):
    def upload(text, name="a.jsonl", **fields):
        return create_import(editor, agent.id, SimpleUploadedFile(name, text.encode()), **fields)

    return upload


@pytest.fixture
def command(agent, tmp_path):
    def command(text, *options, name="a.jsonl"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        call_command("import", "--agent", agent.id, *options, str(tmp_path / name))

    return command


def stored():
    return [[message.text for message in row.messages.all()] for row in Conversation.objects.order_by("id")]


def test_the_command_keeps_the_good_lines_and_fails_naming_the_bad(command, capsys):
    foreign = {"messages": [{"role": "agent", "text": "x", "agentVersionId": "agv_none"}]}
    with pytest.raises(CommandError):
        command(json_lines(SHORT, "{cut", OTHER | {"chanel": "web"}, chat("a", "contact: Otra"), foreign, OTHER))
    complaints = capsys.readouterr().err
    assert [line for line in range(1, 7) if f"line {line}:" in complaints] == [2, 3, 4, 5]
    assert stored() == [["Hola", "No hay"], ["Buenas"]]


def test_importing_twice_adds_nothing_even_without_ids(command):
    for _ in range(2):
        command(json_lines(SHORT, *[{"messages": OTHER["messages"]}] * 2))
    assert stored() == [["Hola", "No hay"], ["Buenas"], ["Buenas"]]


def test_conversations_are_closed_and_undated_unless_a_time_is_given(command):
    command(json_lines(SHORT))
    command(json_lines(OTHER), "--at", "2026-12-20T14:00:00Z")
    undated, dated = Conversation.objects.order_by("id")
    assert (undated.status, undated.close_reason, undated.closed_at) == ("closed", "unknown", None)
    assert dated.messages.get().sent_at == dated.closed_at
    assert dated.closed_at.isoformat() == "2026-12-20T14:00:00+00:00"


def test_the_command_names_the_options_that_it_needs(command, capsys):
    with pytest.raises(CommandError):
        command(EXPORT, name="a.txt")
    complaints = capsys.readouterr().err
    assert "--business" in complaints and "--date-order" in complaints
    assert not Import.objects.exists()


def test_a_longer_export_adds_only_what_is_new(command):
    for text in (EXPORT, EXPORT + "03/04/26 09:02 - Ana: Norte\n20/04/26 09:00 - Ana: Gracias"):
        command(text, "--business", "Clínica", "--date-order", "dmy", name="a.txt")
    assert stored() == [["Hola", "¿Qué sede?", "Norte"], ["Gracias"]]


def test_the_command_maps_columns_and_roles(command):
    command("chat;rol;detalle\n1;Dueño;Hola", "--column", "text=detalle", "--role", "Dueño=team", name="a.csv")
    assert Conversation.objects.get().messages.get().role == "team"


def test_the_api_asks_what_is_open_then_imports_and_undoes(api, agent, work):
    body = {"agentId": agent.id, "file": SimpleUploadedFile("a.txt", EXPORT.encode()), "business": "Clínica"}
    created = api.post("/v1/raiz/imports", body, format="multipart")
    assert created.status_code == 201
    address = f"/v1/raiz/imports/{created.json()['id']}"
    work()
    waiting = api.get(address).json()
    assert (waiting["status"], stored()) == ("waiting", [])
    assert [question["key"] for question in waiting["questions"] if question["answer"] is None] == ["dateOrder"]

    api.post(f"{address}/continue", {"dateOrder": "dmy"})
    work()
    [listed] = api.get(f"/v1/raiz/imports?agentId={agent.id}").json()["data"]
    assert (listed["status"], listed["added"], listed["messages"]) == ("completed", 1, 2)
    assert api.get(f"{address}/lines").json()["data"][0]["conversationId"] == Conversation.objects.get().id
    assert not Chunk.objects.exists()

    api.post(f"{address}/undo")
    work()
    assert (api.get(address).json()["status"], stored()) == ("undone", [])


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"file": "text"}, "file"),
        ({"dateorder": "dmy"}, "dateorder"),
        ({"role.x": "boss"}, "role.x"),
        ({}, "file"),
        ({"at": "ayer"}, "at"),
    ],
)
def test_the_api_names_the_field_that_is_wrong(api, agent, fields, named):
    body = {"agentId": agent.id, "file": SimpleUploadedFile("a.csv", b""), **fields}
    answer = api.post("/v1/raiz/imports", body, format="multipart")
    assert (answer.status_code, list(answer.json()["error"]["details"])) == (400, [named])


def test_the_api_refuses_json_and_a_file_past_the_limit(api, agent, monkeypatch):
    assert api.post("/v1/raiz/imports", {"agentId": agent.id}).status_code == 400
    monkeypatch.setattr("raiz.imports.readers.source.MAX_FILE_BYTES", 10)
    body = {"agentId": agent.id, "file": SimpleUploadedFile("a.txt", EXPORT.encode())}
    assert api.post("/v1/raiz/imports", body, format="multipart").status_code == 413


def test_a_preview_stores_nothing_and_foresees_the_result(editor, upload, work):
    work(upload(json_lines(SHORT)))
    preview = work(upload(json_lines(LONG, OTHER, "{cut"), preview=True))
    assert (preview.status, stored()) == ("waiting", [["Hola", "No hay"]])
    result = work(continue_import(editor, preview.id))
    for record in (preview, result):
        assert (record.added, record.grown, record.bad, record.messages, record.total) == (1, 1, 1, 5, 3)
    assert (len(preview.sample), result.sample) == (2, [])
    with pytest.raises(InvalidState):
        discard_import(editor, preview.id)


def test_a_file_with_no_messages_fails_and_says_so(upload, work):
    record = work(upload("chat,rol,texto\n", "a.csv"))
    assert (record.status, record.error_message) == ("failed", "The file holds no messages.")


def test_undoing_gives_a_conversation_back_as_it_was(editor, agent, upload, work):
    call("conversations.create", editor, **SHORT | {"agentId": agent.id})
    before = list(Conversation.objects.values())
    record = work(upload(json_lines(LONG | {"metadata": {"from": "file"}}, OTHER)))
    assert Case.objects.count() == 2
    work(undo_import(editor, record.id))
    assert [row | {"updated_at": 0} for row in Conversation.objects.values()] == [before[0] | {"updated_at": 0}]
    assert (stored(), Case.objects.count()) == ([["Hola", "No hay"]], 0)


def test_undoing_a_file_that_repeats_an_id_removes_it_all(editor, upload, work):
    record = work(upload(json_lines(SHORT, LONG)))
    assert (record.added, record.grown) == (1, 1)
    assert (work(undo_import(editor, record.id)).not_undone, stored()) == (0, [])


def test_imports_that_build_on_each_other_are_undone_last_first(editor, upload, work):
    first, second = work(upload(json_lines(SHORT))), work(upload(json_lines(LONG)))
    with pytest.raises(InvalidState):
        undo_import(editor, first.id)
    work(undo_import(editor, second.id))
    work(undo_import(editor, first.id))
    assert stored() == []


def test_undoing_leaves_a_conversation_that_went_on(editor, agent, upload, work):
    record = work(upload(json_lines(SHORT, OTHER)))
    call("conversations.create", editor, **LONG | {"agentId": agent.id})
    assert work(undo_import(editor, record.id)).not_undone == 1
    assert [len(texts) for texts in stored()] == [6]


def test_an_import_whose_worker_died_fails_and_that_worker_can_write_no_more(upload, work):
    held = jobs.claim(upload(json_lines(SHORT)).id)
    jobs.sweep()
    assert work(held).status == "importing"
    Import.objects.update(lease_ends_at=timezone.now() - timedelta(seconds=1))
    jobs.sweep()
    assert (work(held).status, Chunk.objects.count()) == ("failed", 0)
    with pytest.raises(LeaseLost):
        held.save_if_held(added=1)


def test_an_import_whose_task_was_lost_is_queued_again(upload, work):
    record = upload(json_lines(SHORT))
    OrmQ.objects.all().delete()
    Import.objects.update(lease_ends_at=timezone.now() - timedelta(seconds=1))
    jobs.sweep()
    assert work(record).status == "completed"


def test_an_upload_that_nobody_confirms_is_forgotten(upload, work):
    work(upload(json_lines(SHORT), preview=True))
    Import.objects.update(updated_at=timezone.now() - timedelta(hours=25))
    jobs.sweep()
    assert (Import.objects.count(), Chunk.objects.count()) == (0, 0)


def test_only_an_editor_of_the_workspace_imports_or_undoes(viewer, outsider, agent, upload):
    record = upload(json_lines(SHORT))
    with pytest.raises(Forbidden):
        undo_import(viewer, record.id)
    with pytest.raises(NotFound):
        get_import(outsider, record.id)
    with pytest.raises(NotFound):
        create_import(outsider, agent.id, SimpleUploadedFile("a.txt", EXPORT.encode()))


EVA = "chat,rol,texto,nombre\n1,user,Hola,Eva\n"
LEO = "chat,rol,texto,nombre\n1,user,Hola,Leo\n1,bot,Hola Leo,Leo\n"


@pytest.mark.parametrize("files", [[EVA, LEO], [EVA + LEO]])
def test_contacts_who_share_an_id_stay_apart_however_often_they_are_imported(upload, work, files):
    for text in files * 2:
        assert work(upload(text, "a.csv")).bad == 0
    assert stored() == [["Hola"], ["Hola", "Hola Leo"]]
    assert [row.contact["name"] for row in Conversation.objects.order_by("id")] == ["Eva", "Leo"]


def test_an_id_that_comes_back_on_another_day_does_not_extend_a_strangers_chat(upload, work):
    work(upload("chat,rol,texto,fecha\n1,user,Hola,2026-05-20", "a.csv"))
    later = work(upload("chat,rol,texto,fecha\n1,user,Hola,2026-06-20\n1,bot,Dime,2026-06-20", "a.csv"))
    assert (later.bad, stored()) == (1, [["Hola"]])


@pytest.mark.parametrize("first_file", [[LONG], [SHORT, LONG]])
def test_undoing_keeps_what_a_later_import_also_held_until_that_is_undone(editor, upload, work, first_file):
    first, second = work(upload(json_lines(*first_file, OTHER))), work(upload(json_lines(LONG)))
    assert work(undo_import(editor, first.id)).not_undone == 1
    assert [len(texts) for texts in stored()] == [6]
    second.refresh_from_db()
    assert (second.added, second.grown, second.known, second.messages) == (1, 0, 0, 6)
    work(undo_import(editor, second.id))
    assert stored() == []


def test_undoing_removes_the_messages_that_no_later_import_held(editor, upload, work):
    _first, second, _third = (work(upload(json_lines(body))) for body in (SHORT, LONG, SHORT))
    work(undo_import(editor, second.id))
    assert stored() == [["Hola", "No hay"]]


def test_a_call_of_the_users_own_transfer_tool_is_a_hand_over(command, capsys):
    calling = {"messages": [{"role": "agent", "text": "Te comunico", "toolCalls": [{"name": "pasar"}]}]}
    command(json_lines(calling, OTHER), "--transfer-tool", "Pasar, derivar")
    closings = Conversation.objects.order_by("id").values_list("handed_off", "close_reason")
    assert list(closings) == [(True, "handoff"), (False, "unknown")]
    assert "no conversation calls derivar" in capsys.readouterr().out


TIMES = ["2026-12-20T09:00:00-05:00", "2026-12-20T09:00Z", "2026-12-20", "1969-12-31T23:00:00Z", "ayer", None, 7]
MESSAGES = st.fixed_dictionaries(
    {
        "role": st.sampled_from(["contact", "team", "bot", 1]),
        "text": st.sampled_from(["", " ", "ñ", "\0", "\ud800", 1]),
    },
    optional={"sentAt": st.sampled_from(TIMES), "nodeId": st.just("a"), "other": st.none()},
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(MESSAGES)
def test_a_files_message_is_validated_as_the_apis_is(message):
    imported, posted = ImportedMessageInput(data=message), MessageInput(data=message)
    assert (imported.is_valid(), imported.validated_data) == (posted.is_valid(), posted.validated_data)
