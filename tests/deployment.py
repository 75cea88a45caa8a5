"""A stand-in for a team's test deployment, on a port of this machine."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict | None


class StandIn:
    """`answer` is a body, a (status, body) pair, or a function of the request that gives one. Text is sent as it is."""

    def __init__(self):
        self.answer, self.requests, self.stopping = {"text": "Hay cupo el jueves."}, [], threading.Event()
        self.port = 0
        self.start()
        self.url = f"http://127.0.0.1:{self.port}/v1/chat-messages"

    def endpoint(self, protocol="raiz", **fields):
        return {"protocol": protocol, "url": self.url, "release": "v1", **fields}

    def start(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                stand_in.requests.append(request := Request(self.path, dict(self.headers), json.loads(sent or "null")))
                answer = stand_in.answer(request) if callable(stand_in.answer) else stand_in.answer
                status, body = answer if isinstance(answer, tuple) else (200, answer)
                pieces = (
                    [json.dumps(body)] if isinstance(body, dict | list) else [body] if isinstance(body, str) else body
                )
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    self.end_headers()
                    for piece in pieces:
                        self.wfile.write(piece.encode())

            do_GET = do_POST

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def deployment(settings):
    settings.RAIZ_ALLOWED_TOOL_HOSTS = ["127.0.0.1"]
    stand_in = StandIn()
    yield stand_in
    stand_in.stopping.set()
    stand_in.stop()
