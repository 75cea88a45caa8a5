"""The few routes of Meta's Graph API that Raíz calls, on loopback."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN, NUMBER_ID, ACCOUNT_ID = "EAAG-token-de-prueba", "1000", "2000"
MEDIA_ID = "3000"
HANG_UP = "hang up"


def refusal(code):
    return 400, {"error": {"code": code, "message": f"Refused {TOKEN}", "type": "OAuthException"}}


class FakeGraph:
    """`script` holds what the next texts meet: None (accepted), `refusal(code)`, HANG_UP or a function giving one."""

    def __init__(self):
        self.token = TOKEN
        self.script = []
        self.attempts = []  # Every text that arrived.
        self.accepted = []  # Those that a contact would get, each with its `id`.
        self.others = []  # (path, body)
        self.audio, self.about_audio, self.audio_moved_to = b"", {}, None
        self.downloads = 0
        self._serial = itertools.count(1)
        self._server = _Server(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v25.0"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def texts(self):
        return [message["text"]["body"] for message in self.accepted]

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, path, authorization, body):
        if authorization != f"Bearer {self.token}":
            return refusal(190)
        if body.get("type") == "text":
            return self._take_text(body)
        self.others.append((path, body))
        match path.split("?")[0].split("/")[2:]:
            case [number] if number.startswith(NUMBER_ID):
                return 200, {"display_phone_number": f"+57 601 555 {number}", "verified_name": "Clínica del Parque"}
            case [media] if media == MEDIA_ID:
                about = {"url": f"{self.url}/audio", "mime_type": "audio/ogg", "file_size": len(self.audio)}
                return 200, about | self.about_audio
            case [account, "subscribed_apps"] if account == ACCOUNT_ID:
                return 200, {"success": True}
            case [_, "messages" | "smb_app_data"]:
                return 200, {"success": True}
        return refusal(100)

    def _take_text(self, body):
        self.attempts.append(body)
        if len(body["text"]["body"].encode("utf-16-le")) > 2 * 4096:
            return refusal(100)
        step = self.script.pop(0) if self.script else None
        if isinstance(step, tuple):
            return step
        message = body | {"id": f"wamid.OUT{next(self._serial)}"}
        self.accepted.append(message)
        return (step() if callable(step) else step) or (200, {"messages": [{"id": message["id"]}]})


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """A client that was killed hangs up, which is no fault."""


def _handler(graph):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            answer = graph.respond(self.path, self.headers["Authorization"], body)
            if answer != HANG_UP:
                content = json.dumps(answer[1]).encode()
                self.send_response(answer[0])
                self.send_header("Content-Length", len(content))
                self.end_headers()
                self.wfile.write(content)

        def do_GET(self):
            if not self.path.endswith("/audio"):
                return self.do_POST()
            graph.downloads += 1
            is_allowed = self.headers["Authorization"] == f"Bearer {graph.token}"
            self.send_response(302 if graph.audio_moved_to else 200 if is_allowed else 401)
            self.send_header("Location", graph.audio_moved_to or "")
            self.end_headers()
            return self.wfile.write(graph.audio)

        def log_message(self, *args):
            pass

    return Handler
