"""Stands in for the `xllamacpp` package: it answers any GET with the options that it was started with."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace


def CommonParams():
    return SimpleNamespace(
        **{part: SimpleNamespace() for part in ("model", "cpuparams", "cpuparams_batch", "sampling")}
    )


def Server(options):
    if b"corrupt" in Path(options.model.path).read_bytes():
        raise RuntimeError("failed to load the model")
    told = {
        "pid": os.getpid(),
        "keys": options.api_keys,
        "threads": options.cpuparams.n_threads,
        "template": getattr(options, "chat_template", None),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(told).encode())

    server = HTTPServer((options.hostnames[0], options.port), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
