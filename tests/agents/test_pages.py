import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from raiz.agents.operations.agents import get_agent
from raiz.agents.operations.drafts import get_draft
from raiz.agents.operations.resources import mark_of
from raiz.conversations.models import Conversation
from tests.edge import call
from tests.factories import FLOW, SLOTS_TOOL, make_agent

SKILL = {"name": "Reagendar", "description": "Cuando piden mover una cita", "instructions": "Busca otra."}


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW, integrationSkills=[SLOTS_TOOL], skills=[SKILL])


@pytest.fixture
def client(client, editor):
    client.force_login(editor.user)
    return client


@pytest.fixture
def url(agent):
    return lambda name, *args: reverse(f"agents:{name}", args=[agent.id, *args])


def test_the_pages_ask_no_more_of_the_database_as_versions_and_settings_grow(client, editor, agent, url):
    def queries(changes):
        for number in changes:
            call("agents.update", editor, agent.id, instructions=f"Versión {number}", settings={"evalGateStrict": True})
            call("agents.update", editor, agent.id, settings={"evalGateStrict": False})
        with CaptureQueriesContext(connection) as asked:
            assert [client.get(url(name)).status_code for name in ("canvas", "versions")] == [200, 200]
        return len(asked)

    assert queries(range(2)) == queries(range(2, 6))


def test_a_viewer_and_an_outsider_can_change_nothing(client, editor, viewer, outsider, agent, url, model):
    call("drafts.update", editor, agent.id, instructions="Otras")
    mark = mark_of(agent.content.skills[0])
    attempts = {
        url("discard"): {},
        url("autosave"): {"data": '{"tab": "t", "stamp": "", "number": 1, "fields": {"name": "Otro"}}'},
        url("switch", "evalGate"): {"evalGate": "on"},
        url("delete"): {"name": "Citas"},
        url("add_resource", "skills"): SKILL,
        url("add_resource", "tools"): {"name": "otra", "try": "yes"},
        url("edit_resource", "skills", mark): SKILL | {"name": "Otra"},
        url("remove_resource", "skills", mark): {},
        reverse("conversations:test_chat", args=[agent.id]): {"text": "Hola"},
        url("restore", agent.live_id): {},
    }
    for actor, status in ((viewer, 403), (outsider, 404)):
        client.force_login(actor.user)
        assert {to: client.post(to, data).status_code for to, data in attempts.items()} == dict.fromkeys(
            attempts, status
        )
    assert get_draft(editor, agent.id).candidate == {"instructions": "Otras"}


def test_restoring_a_version_changes_only_the_draft(client, editor, agent, url):
    first = agent.live_id
    call("agents.update", editor, agent.id, instructions="Vendes seguros.")
    assert "<ins>Vendes" in client.get(url("versions")).text
    assert "<del>Vendes" in client.get(url("versions"), {"version": first, "view": "draft"}).text
    client.post(url("restore", first))
    assert get_draft(editor, agent.id).candidate == {"instructions": "Agendas citas por WhatsApp."}
    assert get_agent(editor, agent.id).content.instructions == "Vendes seguros."


@pytest.mark.parametrize("setting", ["evalGate", "evalGateStrict"])
def test_a_switch_applies_at_once_and_says_who_did_it(client, editor, agent, url, setting):
    call("agents.update", editor, agent.id, settings={"evalGate": True} | {setting: False})
    assert "Lo activó" in client.post(url("switch", setting), {setting: "on"}).text
    assert get_agent(editor, agent.id).settings[setting] is True
    client.post(url("switch", setting))
    assert get_agent(editor, agent.id).settings[setting] is False


def test_a_resource_that_someone_else_edited_is_replaced_only_on_request(client, editor, admin, agent, url):
    address, mine = url("edit_resource", "skills", mark_of(agent.content.skills[0])), SKILL | {"instructions": "Mía"}
    call("drafts.update", admin, agent.id, skills=[SKILL | {"instructions": "Suya"}])
    assert "\nMía</textarea>" in client.post(address, mine).text
    assert get_draft(editor, agent.id).content.skills[0].instructions == "Suya"
    client.post(address, mine | {"overwrite": "on"})
    assert [skill.instructions for skill in get_draft(editor, agent.id).content.skills] == ["Mía"]


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"name": "con espacios"}, "name"),
        ({"parameters": '{"type": '}, "parameters"),
        ({"sampleResult": "{roto"}, "sampleResult"),
        ({"url": "agenda", "method": "GET"}, "url"),
        ({"url": "https://agenda.example.com", "method": "POST"}, "inSimulation"),
        ({"parameters": '{"type": "object", "required": ["sede"]}', "try": "yes"}, "arguments"),
    ],
)
def test_a_tools_fault_is_shown_beside_its_field(client, editor, agent, url, typed, field):
    form = client.post(url("add_resource", "tools"), {"name": "agendar"} | typed).context["form"]
    assert list(form.errors) == [field]
    assert form.values.items() >= typed.items()
    assert get_draft(editor, agent.id).candidate == {}


def test_the_test_chat_says_why_it_cannot_start(client, editor, agent, url):
    assert (
        client.post(reverse("conversations:test_chat", args=[agent.id]), {"text": "Hola"}).context["error"].code
        == "MODEL_NOT_CONFIGURED"
    )
    call("drafts.update", editor, agent.id, flow=FLOW | {"edges": []})
    assert (
        client.post(reverse("conversations:test_chat", args=[agent.id]), {"text": "Hola"}).context["error"].code
        == "FLOW_INVALID"
    )
    assert not Conversation.objects.exists()
