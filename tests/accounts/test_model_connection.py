import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from raiz.common.errors import InvalidInput
from raiz.workspaces.connection import get_connection, remove_connection, save_connection, try_connection
from raiz.workspaces.providers import provider_of

OWN = {"baseUrl": "http://ollama:11434/v1", "apiKey": "sk-own", "model": "qwen"}
CALL = {"id": "1", "function": {"name": "opening_hours", "arguments": '{"city": "Lima"}'}}


class PartialModel(BaseHTTPRequestHandler):
    """Has the abilities that the model's name lists, or answers the status that it names."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model, message = body["model"], {"content": "Hello."}
        if "tools" in model and "tools" in body and body["messages"][-1]["role"] == "user":
            message = {"tool_calls": [CALL]}
        if "schema" in model and "response_format" in body:
            message = {"content": '{"sentiment": "pleased", "is_question": false}'}
        self.send_response(int(model) if model.isdigit() else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())


@pytest.fixture(scope="module")
def address():
    with HTTPServer(("127.0.0.1", 0), PartialModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


@pytest.mark.parametrize(
    ("model", "tools", "schema"),
    [
        ("tools+schema", "", ""),
        ("tools", "", "UNABLE"),
        ("schema", "UNABLE", ""),
        ("401", "MODEL_UNAUTHORIZED", "MODEL_UNAUTHORIZED"),
        ("404", "MODEL_NOT_FOUND", "MODEL_NOT_FOUND"),
        ("429", "RATE_LIMITED", "RATE_LIMITED"),
        ("503", "MODEL_UNAVAILABLE", "MODEL_UNAVAILABLE"),
    ],
)
def test_the_test_says_which_part_failed_and_saves_nothing(admin, address, model, tools, schema):
    findings = try_connection(admin, {"baseUrl": address, "model": model})
    assert {finding.ability: finding.problem for finding in findings} == {"tools": tools, "schema": schema}
    assert get_connection(admin) is None


def test_the_page_explains_a_failed_test_and_keeps_what_was_typed(browser_of, admin, address):
    typed = {"kind": "server", "baseUrl": address, "model": "schema", "turnTimeout": "", "intent": "test"}
    text = browser_of(admin).post("/settings/model", typed).text
    assert "sin llamar a la herramienta" in text
    assert address in text


def test_the_stored_key_is_kept_for_the_same_address_and_never_shown(browser_of, admin):
    save_connection(admin, OWN)
    save_connection(admin, OWN | {"apiKey": "", "baseUrl": f"{OWN['baseUrl']}/", "model": "llama"})
    provider = provider_of(admin.workspace.id)
    assert (provider.api_key, provider.model) == ("sk-own", "llama")
    assert "sk-own" not in browser_of(admin).get("/settings/model").text


@pytest.mark.parametrize("operation", [save_connection, try_connection])
def test_the_stored_key_never_goes_to_another_address(admin, address, operation):
    save_connection(admin, OWN)
    with pytest.raises(InvalidInput, match="apiKey"):
        operation(admin, OWN | {"apiKey": "", "baseUrl": address})


def test_moving_to_a_server_that_needs_no_key_drops_the_stored_one(admin, address):
    save_connection(admin, OWN)
    save_connection(admin, {"baseUrl": address, "model": "qwen", "noKey": True})
    assert provider_of(admin.workspace.id).api_key == ""


def test_disconnecting_goes_back_to_the_servers_model(admin, settings):
    settings.OPENAI_API_KEY = "sk-server"
    save_connection(admin, OWN)
    remove_connection(admin)
    assert provider_of(admin.workspace.id).api_key == "sk-server"


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"baseUrl": "ollama:11434"}, "baseUrl"),
        ({"baseUrl": "http://ollama:99999"}, "baseUrl"),
        ({"baseUrl": "http://me:secret@ollama/v1"}, "baseUrl"),
        ({"baseUrl": "", "apiKey": ""}, "apiKey"),
        ({"apiKey": "sk ñ"}, "apiKey"),
        ({"model": ""}, "model"),
        ({"maxConcurrency": 0}, "maxConcurrency"),
    ],
)
def test_a_connection_that_cannot_work_is_refused_beside_its_field(admin, changes, field):
    with pytest.raises(InvalidInput) as refusal:
        save_connection(admin, OWN | changes)
    assert list(refusal.value.details) == [field]
