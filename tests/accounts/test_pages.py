import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from raiz.accounts import urls
from raiz.accounts.operations.invitations import invite
from raiz.workspaces.operations.credentials import create_key, set_secret
from tests.edge import call

FOR_EVERY_MEMBER = {"profile", "password", "members"}
FOR_ADMINS = [
    reverse(f"settings:{route.name}", args=["x"] * len(route.pattern.converters))
    for route in urls.settings
    if route.name not in FOR_EVERY_MEMBER
]
ENDED = {"runId": "evl_1", "runKind": "live", "name": "<i>Semana</i>", "status": "completed", "score": 83.4}


def test_every_other_settings_page_refuses_an_editor_and_a_stranger(client, browser_of, editor):
    editors = browser_of(editor)
    for path in FOR_ADMINS:
        assert editors.post(path).status_code == 403, path
        assert editors.get(path).status_code in (403, 405), path
        assert client.post(path).url.startswith("/sign-in"), path


def test_a_viewer_is_offered_no_new_agent_and_cannot_make_one(browser_of, viewer):
    client = browser_of(viewer)
    assert "Nuevo agente" not in client.get("/").text
    assert client.post("/new-agent", {"name": "Citas", "instructions": "Agenda."}).status_code == 403


def test_the_home_page_shows_only_this_workspaces_agents(browser_of, editor, outsider):
    call("agents.create", editor, name="Nuestro", instructions="Agenda.")
    call("agents.create", outsider, name="Ajeno", instructions="Agenda.")
    text = browser_of(editor).get("/").text
    assert "Nuestro" in text
    assert "Ajeno" not in text


@pytest.mark.parametrize("path", ["/", "/settings/members", "/settings/keys", "/settings/secrets"])
def test_a_pages_queries_do_not_grow_with_its_rows(browser_of, admin, path):
    client, counts = browser_of(admin), []
    for number in range(3):
        agent = call("agents.create", admin, name="Citas", instructions="Agenda.")
        call("conversations.create", admin, agentId=agent.id)
        create_key(admin, name="CI", scopes=["raiz:agents:read"])
        set_secret(admin, f"S{number}", value="x", host="example.com")
        invite(admin, role="viewer")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        counts.append(len(queries))
    assert len(set(counts)) == 1


def test_pages_follow_the_members_language_and_zone(browser_of, viewer):
    client = browser_of(viewer)
    assert "Zona horaria" in client.get("/settings").text
    client.post("/settings", {"name": "Vera", "language": "en", "timezone": "Asia/Tokyo"})
    assert "Time zone" in client.get("/settings").text
    viewer.user.notifications.create(kind="run_ended", facts=ENDED, created_at="2020-01-01T20:00Z")
    client.post("/notifications/read")
    assert "Jan 2, 2020" in client.post("/notifications/read").text


def test_a_notification_is_announced_once_and_stays_under_the_bell(browser_of, editor, viewer):
    client = browser_of(editor)
    editor.user.notifications.create(kind="run_ended", facts=ENDED)
    assert "Semana" not in browser_of(viewer).get("/notifications/check").text
    assert "&lt;i&gt;Semana" in client.get("/notifications/check").text
    again = client.get("/notifications/check").text
    assert "Semana" not in again
    assert "sin leer" in again
    assert 'href="/runs/evl_1"' in client.post("/notifications/read").text
    assert "sin leer" not in client.get("/notifications/check").text


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({}, "puntaje de 83."),
        ({"score": 0}, "puntaje de 0"),
        ({"score": None}, "no se pudo puntuar"),
        ({"status": "failed"}, "con un error"),
        ({"status": "cancelled"}, "Se canceló"),
        ({"runKind": "replay", "passed": 11, "total": 12}, "11 de 12"),
    ],
)
def test_a_notification_says_how_the_run_ended(browser_of, editor, facts, said):
    editor.user.notifications.create(kind="run_ended", facts=ENDED | facts)
    assert said in browser_of(editor).post("/notifications/read").text


def test_markup_in_a_name_stays_text_and_is_escaped_once(browser_of, admin):
    admin.user.name = '<b>"Ana"'
    admin.user.save()
    text = browser_of(admin).get("/settings/members").text
    assert 'hx-confirm="&lt;b&gt;&quot;Ana&quot; perderá' in text
    assert 'aria-label="Acciones para &lt;b&gt;&quot;Ana&quot;"' in text
    assert "<b>" not in text


def test_an_invitation_uses_the_public_address_and_warns_of_a_local_one(browser_of, admin, settings):
    def link_dialog():
        return browser_of(admin).post("/settings/invitations/new", {"role": "viewer"}, SERVER_NAME="localhost").text

    assert "RAIZ_PUBLIC_URL" in link_dialog()
    settings.RAIZ_PUBLIC_URL = "https://raiz.example.com"
    public = link_dialog()
    assert "https://raiz.example.com/join/" in public
    assert "RAIZ_PUBLIC_URL" not in public


def test_a_missing_page_says_so_in_spanish(client, db):
    response = client.get("/nowhere")
    assert response.status_code == 404
    assert "Aquí no hay nada" in response.text
