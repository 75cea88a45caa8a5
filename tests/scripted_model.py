"""A Chat Completions server on loopback that says what a test tells it to."""

import itertools
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Hay cupo el jueves en la sede Sur."
BAD = "RESPUESTA-MALA"  # The default judge fails whatever holds this.


@dataclass
class Calls:
    """The model calls a tool."""

    name: str
    arguments: object = field(default_factory=dict)


@dataclass
class Raw:
    """The server answers exactly this."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


class ScriptedModel:
    """Set `agent`, `judge` or `customer` to an answer, a list of answers (the last repeats), or a request's function.

    An answer is a text, a dict (sent as JSON), `Calls` or `Raw`. None is the default: the agent says REPLY, and the
    others fill their schema, with top marks unless the request holds BAD. `turns` replies satisfy the customer.
    """

    def __init__(self):
        self.agent = self.judge = self.customer = None
        self.transcript = "Quiero una cita."  # What any audio says: a text, or `Raw`.
        self.audio = []  # The body of each request to transcribe.
        self.turns = 1
        self.latency = 0
        self.requests = []
        self._serial = itertools.count(1)
        self._server = _Server(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def prompts(self, role):
        """All that each call to that role's model held, as one text."""
        return [json.dumps(r["messages"], ensure_ascii=False) for r in self.requests if r["model"] == role]

    def respond(self, request):
        self.requests.append(request)
        time.sleep(self.latency)
        script = getattr(self, request["model"] if request["model"] in ("judge", "customer") else "agent")
        if isinstance(script, list):
            script = script.pop(0) if len(script) > 1 else script[0]
        answer = script(request) if callable(script) else script
        if answer is None:
            answer = self.default(request)
        return answer if isinstance(answer, Raw) else Raw(200, completion(answer))

    def transcribe(self, body):
        self.audio.append(body)
        return self.transcript if isinstance(self.transcript, Raw) else Raw(200, {"text": self.transcript})

    def default(self, request):
        if "response_format" not in request:
            return REPLY
        schema = request["response_format"]["json_schema"]["schema"]
        return self._fill(schema, schema.get("$defs"), request["messages"][-1]["content"])

    def _fill(self, schema, definitions, material):
        schema = schema.get("anyOf", [schema])[0]
        if "$ref" in schema:
            schema = definitions[schema["$ref"].rpartition("/")[2]]
        is_bad = BAD in material
        match schema:
            case {"enum": ["continue", *_]}:
                return "satisfied" if len(json.loads(material)["chat"]) >= 2 * self.turns else "continue"
            case {"enum": options}:
                return options[is_bad]
            case {"type": "object"}:
                filled = {name: self._fill(part, definitions, material) for name, part in schema["properties"].items()}
                return filled | ({"exercised": True} if "exercised" in filled else {})  # Even by a bad reply.
            case {"type": "array"}:
                return [self._fill(schema["items"], definitions, material) for _ in range(schema.get("minItems", 1))]
            case {"type": "integer"}:
                return schema.get("minimum", 1) if is_bad else schema.get("maximum", 1)
            case {"type": "boolean"}:
                return not is_bad
        return f"Texto {next(self._serial)} del modelo."


def refusal(words="I'm sorry, I can't help with that."):
    return Raw(200, {"choices": [{"message": {"content": None, "refusal": words}, "finish_reason": "stop"}]})


def completion(answer, finish_reason="stop"):
    if isinstance(answer, Calls):
        arguments = answer.arguments if isinstance(answer.arguments, str) else json.dumps(answer.arguments)
        call = {"id": "call_1", "type": "function", "function": {"name": answer.name, "arguments": arguments}}
        message = {"content": None, "tool_calls": [call]}
    else:
        message = {"content": answer if isinstance(answer, str) else json.dumps(answer)}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """A client that was cancelled or killed hangs up, which is no fault."""


def _handler(model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path.endswith("/audio/transcriptions"):
                answer = model.transcribe(sent)
            else:
                answer = model.respond(json.loads(sent) | {"headers": dict(self.headers)})
            body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
            self.send_response(answer.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                **answer.headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    return Handler
