import asyncio
import json
import re

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from evals.cases.models import Case
from raiz.common.access import Actor
from raiz.workspaces.operations.credentials import create_key
from tests.edge import call

TOOL = "raiz_evalCases_create"
SCOPES = ["raiz:conversations:write", "raiz:agents:read"]


def authorization(member, scopes=SCOPES):
    _, token = create_key(Actor.system(member.workspace), name="Assistant", scopes=scopes)
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def feedback(editor):
    agent = call("agents.create", editor, name="Citas", instructions="Agenda citas.")
    messages = [{"role": "contact", "text": "¿Hay cita?"}, {"role": "agent", "text": "No."}]
    conversation = call("conversations.create", editor, agentId=agent.id, messages=messages).row
    ids = {"conversationId": conversation.id, "replyMessageId": conversation.messages.last().id}
    return ids | {"feedbackKind": "incomplete", "expectation": "Ofrecer el cupo más cercano."}


@pytest.fixture
def ask(live_server):
    """Connect the official client, and return what `question` makes of it."""

    def ask(headers, question, mode="auto"):
        async def connect():
            async with (
                httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
                Client(streamable_http_client(f"{live_server.url}/mcp", http_client=http), mode=mode) as client,
            ):
                return await question(client)

        return asyncio.run(connect())

    return ask


def ping(client, headers, **extra):
    headers = {"Accept": "application/json, text/event-stream", **headers, **extra}
    return client.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "ping"}, "application/json", headers=headers)


def test_the_only_tool_takes_what_the_api_takes(ask, editor):
    [tool] = ask(authorization(editor), lambda client: client.list_tools()).tools
    assert tool.name == TOOL
    assert set(tool.input_schema["required"]) == {"conversationId", "replyMessageId", "feedbackKind", "expectation"}
    assert tool.input_schema["properties"]["feedbackKind"]["enum"] == ["incorrect", "incomplete", "simpler"]
    assert not re.search(r'"(\$ref|x-)', json.dumps(tool.input_schema))  # Strict clients refuse both.


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_feedback_sent_twice_makes_the_one_case_that_the_api_shows(ask, client, editor, feedback, mode):
    key = authorization(editor)
    first, second = (ask(key, lambda client: client.call_tool(TOOL, feedback), mode) for _ in range(2))
    shown = client.get(f"/v1/raiz/eval-cases/{Case.objects.get().id}", headers=key).json()
    assert first.structured_content == second.structured_content == json.loads(first.content[0].text) == shown
    assert shown["expectation"] == feedback["expectation"]


def test_a_refusal_is_a_tool_error_with_the_apis_code(ask, editor, outsider, feedback):
    def code(key, **changes):
        result = ask(key, lambda client: client.call_tool(TOOL, feedback | changes))
        assert result.is_error
        return json.loads(result.content[0].text)["error"]["code"]

    assert code(authorization(editor, ["raiz:agents:read", "raiz:conversations:read"])) == "FORBIDDEN"
    assert code(authorization(outsider)) == "NOT_FOUND"
    assert code(authorization(editor), status="kept") == "INVALID_INPUT"
    assert code(authorization(editor), expectation="a\x00b") == "INVALID_INPUT"
    assert not Case.objects.exists()


def test_an_unknown_tool_is_answered_with_the_known_one(ask, editor):
    async def keep_a_case(client):
        with pytest.raises(MCPError, match=TOOL):
            await client.call_tool("raiz_evalCases_update", {})

    ask(authorization(editor), keep_a_case)


def test_it_takes_a_key_and_not_a_sign_in(client, editor):
    client.force_login(editor.user)
    assert ping(client, {}).status_code == ping(client, {"Authorization": "Bearer unknown"}).status_code == 401


def test_the_api_and_mcp_share_a_keys_rate_limit(client, editor, settings, monkeypatch):
    settings.RAIZ_RATE_LIMIT = 2
    monkeypatch.setattr("time.time", lambda: 1_800_000_015)
    key = authorization(editor)
    assert client.get("/v1/raiz/agents", headers=key).status_code == ping(client, key).status_code == 200
    refused = ping(client, key)
    assert (refused.status_code, refused["Retry-After"]) == (429, "45")


def test_it_refuses_other_hosts_origins_methods_and_broken_json(client, editor):
    key = authorization(editor) | {"Accept": "application/json, text/event-stream"}
    assert ping(client, key, Origin="http://testserver").status_code == 200
    assert ping(client, key, Origin="https://elsewhere.example").status_code == 403
    assert ping(client, key, Host="elsewhere.example").status_code == 400
    assert client.get("/mcp", headers=key).status_code == 405
    assert client.post("/mcp", "{", "application/json", headers=key).status_code == 400
