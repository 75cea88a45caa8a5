"""A Chat Completions server that takes a fixed time over every call, and approves of everything.

It prints its address. `GET /calls` tells what it has seen since that was last asked.
"""

import asyncio
import itertools
import json
import socket
import time

from aiohttp import web

LATENCY = 0.2
TURNS = 5
LEAST_CACHED = 1024 * 4  # OpenAI and Anthropic cache no prefix under 1,024 tokens, of about four characters each.
REPLY = "En la sede Norte no quedan cupos esta semana, pero en la Sur hay uno el jueves a las 9:00. ¿Te lo reservo?"


class Model:
    def __init__(self) -> None:
        self.serial = itertools.count(1)
        self.in_flight = self.peak = 0
        self.calls: dict[str, list[float]] = {}  # When each began, by the name of the model.
        self.characters = self.cacheable = 0
        self.prefixes: set[str] = set()

    async def complete(self, request: web.Request) -> web.Response:
        call, began = await request.json(), time.time()
        self.calls.setdefault(call["model"], []).append(began)
        prefix, size = self.count_characters(call)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            choice = {"message": {"content": self.answer(call)}, "finish_reason": "stop"}
            await asyncio.sleep(began + LATENCY - time.time())
        finally:
            self.in_flight -= 1
        self.prefixes.add(prefix)  # A provider's cache holds it only once a call has been answered.
        return web.json_response({"choices": [choice], "usage": {"prompt_tokens": size // 4, "completion_tokens": 50}})

    async def report(self, request: web.Request) -> web.Response:
        seen = {"calls": self.calls, "peak": self.peak, "characters": self.characters, "cacheable": self.cacheable}
        self.calls, self.peak, self.characters, self.cacheable, self.prefixes = {}, 0, 0, 0, set()
        return web.json_response(seen)

    def count_characters(self, call: dict) -> tuple[str, int]:
        """Returns the call's stable prefix, which is its tools, its schema and its system message, and its size."""
        system, *chat = call["messages"]
        fixed = json.dumps([call["model"], call.get("tools"), call.get("response_format")], ensure_ascii=False)
        prefix = fixed + system["content"]
        size = len(prefix) + sum(len(message["content"] or "") for message in chat)
        self.characters += size
        self.cacheable += len(prefix) if len(prefix) >= LEAST_CACHED and prefix in self.prefixes else 0
        return prefix, size

    def answer(self, call: dict) -> str:
        if "response_format" not in call:
            return REPLY
        schema = call["response_format"]["json_schema"]["schema"]
        answer = self.instance(schema, schema.get("$defs", {}))
        if answer.keys() == {"messages", "status"}:
            said_so_far = len(json.loads(call["messages"][-1]["content"])["chat"]) // 2
            answer["status"] = "satisfied" if said_so_far + 1 >= TURNS else "continue"
        return json.dumps(answer)

    def instance(self, schema: dict, definitions: dict) -> object:
        """The first choice and the highest number are the good ones. No two texts are the same."""
        match schema:
            case {"$ref": reference}:
                return self.instance(definitions[reference.rpartition("/")[2]], definitions)
            case {"anyOf": [first, *_]}:
                return self.instance(first, definitions)
            case {"enum": [first, *_]}:
                return first
            case {"properties": properties}:
                return {name: self.instance(part, definitions) for name, part in properties.items()}
            case {"items": item}:
                return [self.instance(item, definitions) for _ in range(schema.get("minItems", 1))]
            case {"type": "integer"}:
                return schema.get("maximum", 1)
            case {"type": "boolean"}:
                return True
        return f"Necesito mover mi cita de control, la número {next(self.serial)}, porque ese día trabajo hasta tarde."


if __name__ == "__main__":
    model, app = Model(), web.Application()
    app.add_routes([web.post("/v1/chat/completions", model.complete), web.get("/calls", model.report)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=512)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None, backlog=512)
