import json
import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raiz.common.json import loads
from raiz.common.logs import PrivateFormatter
from raiz.workspaces.models import ModelConnection, Secret
from raiz.workspaces.operations.credentials import create_key, revoke_key
from raiz.workspaces.providers import lineup_of
from tests.factories import FLOW, SLOTS_TOOL, make_agent, make_conversation

AGENTS = "/v1/raiz/agents"


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"null", b"\xff", b"[" * 100_000, b'{"name": "\\u0000"}', b'{"\\ud83d": 1}', b'{"a": 1e999}'],
    ids=lambda body: repr(body[:20]),
)
def test_a_bad_body_is_invalid_input(api, body):
    assert refusal(api.post(AGENTS, body, content_type="application/json")) == (400, "INVALID_INPUT")


def test_a_body_above_ten_megabytes_is_too_large(api):
    assert refusal(api.post(AGENTS, {"name": "x" * 11_000_000})) == (413, "REQUEST_TOO_LARGE")


@pytest.mark.parametrize("path", ["/v1/raiz/agents/", "/v1/raiz/agents/a%00b", "/v1/raiz/nothing"])
def test_an_unknown_address_is_not_found(api, path):
    assert refusal(api.get(path)) == (404, "NOT_FOUND")


def test_scopes_are_checked_before_the_input_and_a_revoked_key_is_unknown(api, admin):
    key, token = create_key(admin, name="Lectura", scopes=["raiz:agents:read"])
    api.credentials(HTTP_AUTHORIZATION=f"Bearer {token}")
    assert refusal(api.post(AGENTS, b"{", content_type="application/json")) == (403, "FORBIDDEN")
    revoke_key(admin, key.id)
    assert refusal(api.get(AGENTS)) == (401, "UNAUTHORIZED")


def test_a_key_past_its_rate_is_told_when_to_return(api, settings, monkeypatch):
    settings.RAIZ_RATE_LIMIT = 2
    monkeypatch.setattr("raiz.workspaces.authentication.time.time", lambda: 1_800_000_045)
    *allowed, refused = (api.get(AGENTS) for _ in range(3))
    assert [response.status_code for response in allowed] == [200, 200]
    assert (refusal(refused), refused["Retry-After"]) == ((429, "RATE_LIMITED"), "15")


def test_pages_never_repeat_a_row_when_new_ones_arrive(api, editor, agent):
    made = [make_conversation(editor, agent).id for _ in range(3)]
    first = api.get("/v1/raiz/conversations", {"limit": 2}).json()
    make_conversation(editor, agent)
    second = api.get("/v1/raiz/conversations", {"limit": 2, "cursor": first["nextCursor"]}).json()
    assert ([row["id"] for row in first["data"] + second["data"]], second["nextCursor"]) == (made[::-1], None)
    assert refusal(api.get(AGENTS, {"cursor": first["nextCursor"]})) == (400, "INVALID_INPUT")


def test_an_agent_can_be_read_and_sent_back_unchanged(api, editor):
    path = f"{AGENTS}/{make_agent(editor, flow=FLOW, integrationSkills=[SLOTS_TOOL]).id}"
    read = api.get(path).json()
    assert api.patch(path, read).json() == read


def test_a_secret_is_stored_encrypted_and_survives_a_new_secret_key(api, settings):
    assert api.put("/v1/raiz/secrets/AGENDA", {"value": "muy-secreto", "host": "Agenda.example"}).status_code == 204
    assert not Secret.objects.filter(value__contains="muy-secreto").exists()
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = [settings.SECRET_KEY], "another"
    assert list(Secret.objects.values_list("value", "host")) == [("muy-secreto", "agenda.example")]


def test_the_servers_key_never_goes_to_a_workspaces_own_address(workspace, model):
    ModelConnection.objects.create(workspace=workspace, base_url="http://127.0.0.1:9/v1")
    assert lineup_of(workspace.id).main.api_key == ""


def test_the_reference_and_health_need_no_key(client, db):
    assert [client.get(path).status_code for path in ("/docs", "/v1/openapi.json", "/healthz")] == [200, 200, 503]


def test_the_log_names_an_exception_without_quoting_it():
    said = "mi cédula es 52987654"
    try:
        raise ValueError(said)
    except ValueError as fault:
        record = logging.makeLogRecord({"msg": "Failed", "exc_info": (ValueError, fault, fault.__traceback__)})
    assert "ValueError" in (logged := PrivateFormatter().format(record)) and "52987654" not in logged


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.recursive(
        st.text(st.characters(categories=["Cs", "Cc", "Ll"])) | st.floats(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=5,
    )
)
def test_whatever_json_is_accepted_can_be_stored(value):
    try:
        accepted = loads(json.dumps(value))
    except ValueError:
        return
    assert b"\\u0000" not in json.dumps(accepted, ensure_ascii=False, allow_nan=False).encode()
