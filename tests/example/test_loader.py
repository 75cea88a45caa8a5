import shutil
from datetime import UTC, datetime
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from evals.example.operations import CLINIC, load
from raiz.agents.models import Agent
from raiz.conversations.models import Conversation
from raiz.remote.parsing import BadFile
from raiz.workspaces.models import Workspace

CHAT = """
- daysAgo: 2
  at: "21:30"
  messages:
    - contact: ¿Hay cita?
    - agent: Sí, el <day+1>.
      latencyMs: 2000
      case: {status: kept, feedbackKind: incomplete, expectation: Decir la hora.}
    - contact: Gracias
      afterSeconds: 60
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "agent.yaml").write_text("name: Mine\ntimezone: America/Bogota\n")
    (tmp_path / "instructions.md").write_text("Agenda citas.\n")
    for name in ("knowledge", "conversations"):
        (tmp_path / name).mkdir()
    (tmp_path / "knowledge/sedes.md").write_text("# Sedes\n\nNorte y Sur.\n")
    (tmp_path / "conversations/chats.yaml").write_text(CHAT, "utf-8")
    return tmp_path


def run_example(*arguments):
    call_command("example", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_times_and_days_are_counted_on_the_agents_clock(editor, folder, monkeypatch):
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2027, 1, 15, 2, tzinfo=UTC))  # The 14th there.
    messages = load(editor, folder).conversations.get().messages.all()
    assert [(f"{message.sent_at:%d %T}", message.text) for message in messages] == [
        ("13 02:30:00", "¿Hay cita?"),
        ("13 02:30:02", "Sí, el miércoles 13."),
        ("13 02:31:02", "Gracias"),
    ]


def test_a_folder_gives_the_agent_its_documents_and_cases(editor, folder):
    agent = load(editor, folder)
    assert [(document.title, document.text) for document in agent.content.knowledge] == [("Sedes", "Norte y Sur.")]
    assert list(agent.cases.values_list("status", "expectation")) == [("kept", "Decir la hora.")]


def test_a_folders_tests_are_kept_and_a_single_file_loads_too(editor, outsider, folder):
    (folder / "tests").mkdir()
    (folder / "tests/a.yaml").write_text("- {key: a, history: [{role: contact, text: no}], checks: [says: 123]}")
    case = load(editor, folder).cases.get(key="a")
    assert (case.status, case.checks, case.model_written) == ("kept", [{"says": "123"}], False)
    (folder / "one.json").write_text('{"name": "One", "instructions": "Hola"}')
    assert load(outsider, folder / "one.json").content.instructions == "Hola"


def test_loading_twice_adds_nothing_but_another_workspace_gets_its_own(editor, outsider, folder):
    assert load(editor, folder) == load(editor, folder)
    assert Conversation.objects.count() == 1
    assert load(outsider, folder).workspace == outsider.workspace


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("agent.yaml", "name: [", r"agent.yaml, line \d: Correct the YAML"),
        ("agent.yaml", "", "agent.yaml: Write the agent's fields"),
        ("agent.yaml", "name: Mine\nskils: []", "agent.yaml, skils: Unknown field"),
        ("agent.yaml", "name: Mine\ninstructions: Hola", "agent.yaml: Move `instructions` out"),
        ("agent.yaml", "name: Mine\nflow: {start: a, nodes: [{id: a, type: step}]}", "a: Write this step's"),
        ("instructions.md", "\0\1\2\3\4\5\6" * 9 + "\0\0", "instructions.md: Save this file as UTF-8"),
        ("knowledge/sedes.md", "Norte y Sur.", "sedes.md: Begin the document"),
        ("tests/a.yaml", "- {key: a, checks: [says: b]}", "a.yaml, test «a», history: Give either"),
        ("conversations/more.yaml", "a: 1", "more.yaml: Write a list"),
        ("conversations/more.yaml", "- hola", "more.yaml, conversation 1: .*as fields"),
        ("conversations/more.yaml", "- messages: [contact: a]", "Say when it began"),
        ("conversations/more.yaml", "- {daysAgo: 1, at: 25:30, messages: [contact: a]}", "at: Time has wrong"),
        ("conversations/more.yaml", "- {hoursAgo: 1, messages: [contact: 7]}", "Message 1 needs one text"),
        ("conversations/more.yaml", '- {hoursAgo: 1, messages: [contact: "\\0"]}', "NUL"),
        ("conversations/more.yaml", "- {hoursAgo: 1, status: x, messages: [contact: a]}", "status: "),
        ("conversations/more.yaml", "- {hoursAgo: 1, messages: [{agent: a, case: {}}]}", "feedbackKind: "),
        ("conversations/more.yaml", "- {hoursAgo: 1, externalId: a, messages: [team: a]}\n" * 2, "2: .*its own"),
    ],
)
def test_a_bad_folder_loads_nothing_and_says_where_the_fault_is(editor, folder, name, text, complaint):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text, "cp1252")
    with pytest.raises(BadFile, match=complaint):
        load(editor, folder)
    assert not Agent.objects.exists()


def test_the_command_makes_a_workspace_when_there_is_none(db):
    assert "«Clínica Andina», with 60 conversations" in run_example()
    assert "nothing was added" in run_example()
    assert Agent.objects.get().workspace == Workspace.objects.get()


def test_the_command_uses_the_named_workspace_or_else_the_oldest(editor, folder):
    run_example(folder, "--workspace", "Newer")
    run_example(folder)
    assert [agent.workspace.name for agent in Agent.objects.order_by("id")] == ["Newer", editor.workspace.name]


def test_the_command_leaves_no_workspace_behind_a_missing_folder(db, tmp_path):
    with pytest.raises(CommandError, match=r"agent\.yaml: This file is needed"):
        run_example(tmp_path / "missing")
    assert not Workspace.objects.exists()


def test_an_editor_opens_the_example_and_a_viewer_may_not(client, editor, viewer):
    client.force_login(viewer.user)
    assert client.post(reverse("example:open")).status_code == 403
    client.force_login(editor.user)
    assert client.get(reverse("example:open")).status_code == 405
    assert client.post(reverse("example:open")).url == f"/agents/{Agent.objects.get().id}"


def test_the_manuals_conversation_loads_and_a_move_to_no_node_is_refused(editor, outsider, folder, settings):
    manual = (settings.ASSETS_DIR / "docs/example.md").read_text("utf-8").split("```yaml")[1].split("```")[0]
    shutil.copy(CLINIC / "agent.yaml", folder)
    (folder / "conversations/chats.yaml").write_text(manual, "utf-8")
    reply = load(editor, folder).conversations.get().messages.last()
    assert (reply.node_id, reply.end_node_id) == ("saludo", "agendar")
    (folder / "conversations/chats.yaml").write_text(manual.replace("agendar", "agnedar"), "utf-8")
    with pytest.raises(BadFile, match="no node «agnedar»"):
        load(outsider, folder)
