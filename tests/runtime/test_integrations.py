import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from raiz.runtime.addresses import is_public
from raiz.runtime.http_template import ToolSecret
from raiz.runtime.integrations import MAX_ANSWER_BYTES, Integrations
from raiz.runtime.transcript import Contact
from tests.runtime.conftest import ANA
from tests.scripted_model import Calls

SECRET = "clave/ñ+1"


@pytest.fixture
def service():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.seen.append((self.path, self.headers, body))
            if server.status:
                self.send_response(server.status)
                self.send_header("Location", "/elsewhere")
                if server.charset:
                    self.send_header("Content-Type", f"text/plain; charset={server.charset}")
                self.end_headers()
                self.wfile.write(server.body.encode(server.charset or "utf-8"))

        do_POST = do_GET

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.seen, server.status, server.body = [], 200, '{"ok": true}'
    server.charset = None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def call(service, take_turn):
    def call_tool(path="/", arguments=None, *, host="127.0.0.1", request=None, tool=None, contact=ANA, **source):
        template = {"url": f"http://{host}:{service.server_port}{path}", **(request or {})}
        tools = Integrations(
            **{"secrets": {"K": ToolSecret("127.0.0.1", SECRET)}, "allowed_hosts": {"127.0.0.1"}, **source}
        )
        skills = [{"name": "agenda", "request": template, **(tool or {})}]
        return take_turn(
            Calls("agenda", arguments or {}), "Listo", integrationSkills=skills, tools=tools, contact=contact
        )[0]

    return call_tool


def test_arguments_fill_the_path_escaped_and_the_rest_go_in_the_query(call, service):
    call("/sedes/{sede}?clinica=1", {"sede": "a/../b?x={{secret.K}}", "dia": "hoy", "n": [1, 2], "clinica": 2})
    assert service.seen[0][0] == "/sedes/a%2F..%2Fb%3Fx=%7B%7Bsecret.K%7D%7D?clinica=1&dia=hoy&n=1&n=2"


@pytest.mark.parametrize("arguments", [{}, {"sede": ".."}, {"sede": ""}])
def test_an_argument_cannot_change_which_path_is_called(call, service, arguments):
    assert "needs a value" in call("/sedes/{sede}/cupos", arguments).tool_calls[0]["result"]["error"]
    assert service.seen == []


def test_a_change_is_noted_before_it_is_sent_as_json(call, service):
    sent_before_note = []

    async def note():
        sent_before_note.append(len(service.seen))

    call(arguments={"hora": 9}, request={"method": "POST"}, before_change=note, simulating=True)
    ((_, headers, body),) = service.seen
    assert (sent_before_note, json.loads(body), headers["X-Raiz-Simulation"]) == ([0], {"hora": 9}, "true")


def test_a_simulation_uses_the_sample_when_the_tool_says_so(call, service):
    turn = call(tool={"inSimulation": "sample", "sampleResult": "muestra"}, simulating=True)
    assert (turn.tool_calls[0]["result"], service.seen) == ("muestra", [])


@pytest.mark.parametrize("status", [302, 404])
def test_a_refusal_goes_back_to_the_model_and_a_redirect_is_not_followed(call, service, status):
    service.status = status
    assert call().tool_calls[0]["result"] == {"status": status, "body": {"ok": True}}
    assert len(service.seen) == 1


@pytest.mark.parametrize("status", [500, None], ids=["server error", "hangs up"])
def test_no_answer_fails_the_turn_and_is_never_retried(call, service, status):
    service.status = status
    assert (call().failure.code, len(service.seen)) == ("TOOL_ERROR", 1)


@pytest.mark.parametrize("charset", [None, "iso-8859-1"])
def test_an_answer_keeps_its_accents(call, service, charset):
    service.body, service.charset = "Miércoles", charset
    assert call().tool_calls[0]["result"] == "Miércoles"


def test_an_answer_above_the_cap_is_withheld(call, service):
    service.body = "x" * (MAX_ANSWER_BYTES + 1)
    assert "larger than 64 KB" in call().tool_calls[0]["result"]["error"]


@pytest.mark.parametrize("echo", [SECRET, json.dumps([SECRET]), '["clave\\/ñ+1"]', "clave%2F%C3%B1%2B1"])
def test_an_echoed_secret_is_hidden_however_it_is_spelt(call, service, echo):
    service.body = echo
    result = str(call("/?k={{secret.K}}").tool_calls[0]["result"])
    assert "[secret]" in result and "clave" not in result


def test_a_secret_goes_only_to_its_own_host(call, service):
    turn = call(request={"headers": {"X-Key": "{{secret.K}}"}}, secrets={"K": ToolSecret("agenda.example", SECRET)})
    assert (turn.failure.code, service.seen) == ("TOOL_ERROR", [])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_host_that_was_not_allowed_is_never_called(call, service, host):
    assert (call(host=host, allowed_hosts=()).failure.code, service.seen) == ("TOOL_ERROR", [])


def test_only_global_addresses_are_public():
    private = [
        "10.0.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fe80::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ]
    assert not any(map(is_public, private)) and is_public("93.184.215.14")


def test_a_sample_never_answers_a_live_contact(take_turn):
    tool = {"name": "agendar", "sampleResult": "CA-7305"}
    turn, calls = take_turn(Calls("agendar"), "Listo", integrationSkills=[tool], tools=Integrations({}, ()))
    assert (turn.failure.code, len(calls), "result" in turn.tool_calls[0]) == ("TOOL_ERROR", 1, False)
    assert "agendar" in turn.failure.detail


def test_the_server_says_who_is_writing_and_the_model_cannot(call, service):
    request = {
        "method": "POST",
        "headers": {"X-Chat": "{{ conversation.id }}"},
        "body": {"tel": "{{contact.phone}}", "quien": {"nombre": ["{{contact.name}}"]}, "v": 2},
    }
    call("/p/{{contact.phone}}", {"tel": "+571", "nota": "{{contact.phone}}"}, request=request)
    ((path, headers, body),) = service.seen
    assert (unquote(path), headers["X-Chat"]) == ("/p/+573001234567", "cnv_1")
    sent = {"tel": "+573001234567", "quien": {"nombre": ["Ana Ruiz"]}, "v": 2, "nota": "{{contact.phone}}"}
    assert json.loads(body) == sent


def test_a_contacts_name_stays_text(call, service):
    contact = Contact("cnv_1", "+571", "José\r\n&x=1 {{secret.K}}")
    request = {"headers": {"X-Name": "{{contact.name}}"}}
    call("/?n={{contact.name}}&t={{contact.phone}}", {"t": "otro"}, request=request, contact=contact)
    ((path, headers, _),) = service.seen
    assert parse_qs(urlsplit(path).query) == {"n": ["José  &x=1 {{secret.K}}"], "t": ["+571"]}
    assert headers["X-Name"].endswith("  &x=1 {{secret.K}}")


@pytest.mark.parametrize("path", ["/?t={{contact.phone}}", "/p/{{contact.name}}/citas"])
def test_a_tool_is_not_called_for_nobody(call, service, path):
    assert (call(path, contact=Contact("cnv_1", name="..")).failure.code, service.seen) == ("TOOL_ERROR", [])
