"""Sends spans to a running Raíz, as an exporter does: protobuf, gzip, 512 at a time.

python -m benchmarks.traces [--spans 100000] [--turns 5] [--at-once 200]

A turn is four spans: the agent's, two calls to the model that repeat the history, and a tool's. `--at-once`
conversations advance together, so nearly every turn of a batch belongs to a different one.
"""

import argparse
import gzip
import json
import random
import time
from collections.abc import Iterator
from itertools import count, islice

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from benchmarks.product import launched
from benchmarks.scratch import database_name, scratch

BATCH = 512
INSTRUCTIONS = json.dumps([{"type": "text", "content": "Agendas citas para una clínica. " * 40}])
HEADERS = {"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}


def exchange(chat: int, turn: int) -> list[dict]:
    call = {"type": "tool_call", "id": f"call{turn}", "name": "buscar", "arguments": {"sede": "Norte"}}
    result = {"type": "tool_call_response", "id": f"call{turn}", "response": {"horas": ["09:00", "10:30"]}}
    asked = {"type": "text", "content": f"Mensaje {chat}.{turn}: quisiera saber si hay cita mañana en la sede Norte."}
    reply = {"type": "text", "content": f"Respuesta {chat}.{turn}: hay a las 9:00 y a las 10:30. ¿Cuál prefieres?"}
    parts = [("user", asked), ("assistant", call), ("tool", result), ("assistant", reply)]
    return [{"role": role, "parts": [part]} for role, part in parts]


def turn_spans(chat: int, turn: int, start: int) -> Iterator[Span]:
    trace, root = random.randbytes(16), random.randbytes(8)
    said = [message for number in range(turn + 1) for message in exchange(chat, number)]

    def span(operation: str, second: int, **attributes: object) -> Span:
        made = Span(trace_id=trace, span_id=random.randbytes(8), parent_span_id=root)
        made.start_time_unix_nano, made.end_time_unix_nano = start + second * 10**9, start + 4 * 10**9
        common = {"operation_name": operation, "conversation_id": f"chat-{chat}", "instructions": INSTRUCTIONS}
        for name, value in (common | attributes).items():
            text = value if isinstance(value, str) else json.dumps(value)
            made.attributes.add(key=f"gen_ai.{name.replace('_', '.')}").value.string_value = text
        return made

    yield span("chat", 1, input_messages=said[:-3], output_messages=said[-3:-2])
    yield span("execute_tool", 2, tool_name="buscar", tool_call_id=f"call{turn}")
    yield span("chat", 3, input_messages=said[:-1], output_messages=said[-1:])
    whole = span("invoke_agent", 0, input_messages=said[:-3], output_messages=said[-1:])
    whole.span_id, whole.parent_span_id = root, b""
    yield whole


def traffic(turns: int, at_once: int) -> Iterator[Span]:
    start = time.time_ns() - 12 * 3600 * 10**9
    for first in count(0, at_once):
        for turn in range(turns):
            for chat in range(first, first + at_once):
                yield from turn_spans(chat, turn, start + turn * 10 * 10**9)


def bodies(spans: Iterator[Span]) -> Iterator[bytes]:
    while batch := list(islice(spans, BATCH)):
        request = ExportTraceServiceRequest()
        request.resource_spans.add().scope_spans.add().spans.extend(batch)
        yield gzip.compress(request.SerializeToString(), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in [("--spans", 100_000), ("--turns", 5), ("--at-once", 200)]:
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    ready = list(bodies(islice(traffic(options.turns, options.at_once), options.spans)))
    with scratch() as place, launched(place) as product:
        agent = product.post("/agents", name="Citas", instructions="Agendas citas.")["id"]
        memory = [product.megabytes()]
        cpu, seconds = product.cpu_seconds(), 0.0
        for number, body in enumerate(ready, 1):
            began = time.perf_counter()
            answer = product.api.post(f"/agents/{agent}/otlp/v1/traces", content=body, headers=HEADERS)
            seconds += time.perf_counter() - began
            assert not answer.raise_for_status().content, answer.content
            if number % 10 == 0 or number == len(ready):
                memory.append(product.megabytes())
        cpu = product.cpu_seconds() - cpu
        assert product.get(f"/agents/{agent}/traces")["used"] == options.spans
    print(f"{options.spans:,} spans on {database_name()}: {seconds:.1f} s, {cpu:.1f} s of CPU")
    print(f"Memory: {memory[0]:.0f} MB before, {memory[len(memory) // 2]:.0f} halfway, {max(memory):.0f} at most")


if __name__ == "__main__":
    main()
