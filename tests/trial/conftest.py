import dataclasses
import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from raiz.trial import files

WEIGHTS = b"GGUF" + bytes(range(256)) * 40


@pytest.fixture(autouse=True)
def _own_folder_and_fake_llama(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    files.library_folder().mkdir()
    shutil.copy(Path(__file__).with_name("fake_llama.py"), files.library_folder() / "xllamacpp.py")


@pytest.fixture
def gguf(tmp_path):
    path = tmp_path / "mío.gguf"
    path.write_bytes(WEIGHTS)
    return path


class Hub(BaseHTTPRequestHandler):
    """Like Hugging Face, it redirects to where the file is kept."""

    def do_GET(self):
        hub = self.server
        if "/resolve/" in self.path:
            self.send_response(hub.refusal or 302)
            self.send_header("Location", "/kept")
            return self.end_headers()
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) if hub.resumes else 0
        hub.starts.append(start)
        self.send_response(206 if hub.resumes else 200)
        self.send_header("Content-Length", str(len(hub.body) - start))
        self.end_headers()
        self.wfile.write(hub.body[start : hub.cuts_at])
        return None


@pytest.fixture
def hub(settings, monkeypatch):
    """Serves a small default model from loopback."""
    server = HTTPServer(("127.0.0.1", 0), Hub)
    vars(server).update(body=WEIGHTS, starts=[], resumes=True, cuts_at=None, refusal=None)
    settings.HF_ENDPOINT = f"http://127.0.0.1:{server.server_port}"
    small = dataclasses.replace(files.DEFAULT_MODEL, size=len(WEIGHTS), sha256=hashlib.sha256(WEIGHTS).hexdigest())
    monkeypatch.setattr(files, "DEFAULT_MODEL", small)
    monkeypatch.setattr(files, "CHUNK", 1000)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
