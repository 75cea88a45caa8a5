"""Serves a GGUF file on loopback. A program of its own: llama.cpp's threads and GPU drivers do not survive a fork."""

import json
import os
import sys
from pathlib import Path

import xllamacpp

CONTEXT_TOKENS = 8192


def serve(file: str, name: str, port: int, key: str, threads: dict[str, int]) -> xllamacpp.Server:
    options = xllamacpp.CommonParams()
    options.model.path, options.model_alias = file, {name}
    options.hostnames, options.port, options.api_keys = ["127.0.0.1"], port, [key]
    options.ui = options.endpoint_slots = False
    options.n_ctx, options.n_predict = CONTEXT_TOKENS, CONTEXT_TOKENS // 2
    options.n_parallel = 1
    options.cache_ram_mib = 1024  # Spares reading a prompt again as the agent and the judge take turns.
    options.cpuparams_batch.n_threads, options.cpuparams.n_threads = threads["reading"], threads["writing"]
    options.sampling.temp = 0.3  # At the default of 0.8 a small judge's verdict is much left to chance.
    options.use_jinja = True
    # Thinking aloud would take minutes a call.
    options.enable_reasoning, options.default_template_kwargs = 0, {"enable_thinking": "false"}
    if (template := Path(file).with_suffix(".jinja")).exists():
        options.chat_template = template.read_text("utf-8")
    return xllamacpp.Server(options)


if __name__ == "__main__":
    server = serve(**json.loads(sys.stdin.readline()))
    # From here on its errors may quote what patients wrote.
    for output in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
    sys.stdin.read()  # Returns if the parent dies.
    os._exit(0)
