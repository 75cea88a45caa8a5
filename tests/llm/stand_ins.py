"""Servers that answer, and refuse, as each provider's docs and SDK say. Answers are built with the SDKs' types.

Each plays the same small model: it calls the first tool that it is offered, fills a schema, or names the clinic.
"""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from tests.scripted_model import Raw

KEY = "stand-in-key"
REPLY = "Tamarindo"
MOOD = '{"sentiment": "pleased", "is_question": false}'
CITY = {"city": "Lima"}
SIGNATURE = "c2lnbmVk"


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict


class StandIn:
    def __init__(self, answer):
        self.seen = seen = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                seen.append(request := Seen(self.path, headers, json.loads(body or "{}")))
                raw = given if isinstance(given := answer(request), Raw) else Raw(200, given)
                content = json.dumps(raw.body).encode()
                self.send_response(raw.status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(content),
                    **raw.headers,
                }.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *args: None  # A client that timed out hangs up.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


def refused(status, message, /, **fields):
    return Raw(status, {"error": {"message": message, **fields}})


# Chat Completions


def completion(finish_reason="stop", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}
    answer = {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    usage = usage or {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}
    return ChatCompletion.model_validate(answer | {"usage": usage}).to_dict()


def compatible(request, *, text="%s", call=None, **message):
    if request.headers["authorization"] != f"Bearer {KEY}":
        return refused(401, "Incorrect API key provided.", code="invalid_api_key")
    if request.path.endswith("/models"):
        return {"object": "list", "data": [{"id": "small", "object": "model"}, {"id": "large", "object": "model"}]}
    body = request.body
    if body.get("tools") and body["messages"][-1]["role"] == "user":
        function = {"name": body["tools"][0]["function"]["name"], "arguments": json.dumps(CITY)}
        calls = [{"id": "D681PevKs", "type": "function", "function": function, **(call or {})}]
        return completion("tool_calls", tool_calls=calls, **message)
    return completion(content=text % (MOOD if "is_question" in json.dumps(body) else REPLY), **message)


def _calls_in(messages):
    return [call for message in messages for call in message.get("tool_calls", [])]


def _this_turn(messages, is_user):
    return messages[max(place for place, message in enumerate(messages) if is_user(message)) :]


def vllm(request):
    """With no reasoning parser, and a chat template that opens the tag in the prompt."""
    if [message["role"] for message in request.body.get("messages", [])].count("system") > 1:
        return refused(400, "System message must be at the beginning.")
    return compatible(request, text="Let me see {first}.\n</think>\n\n%s")


def anthropic_compatible(request):
    """It takes `response_format`, and ignores it."""
    request.body.pop("response_format", None)
    return compatible(request)


def gemini_compatible(request):
    this_turn = _this_turn(request.body["messages"], lambda message: message["role"] == "user")
    signed = {"extra_content": {"google": {"thought_signature": SIGNATURE}}}
    if any(call.get("extra_content") != signed["extra_content"] for call in _calls_in(this_turn)):
        return Raw(400, [{"error": {"message": "Function call is missing a thought_signature."}}])
    answer = compatible(request, text="```json\n%s\n```" if "response_format" in request.body else "%s", call=signed)
    return answer | {"usage": {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 111}}


def deepseek(request):
    messages, shape = request.body["messages"], request.body.get("response_format", {}).get("type")
    if shape == "json_schema":
        return refused(400, "This response_format type is unavailable now")
    if shape == "json_object" and "json" not in json.dumps(messages).lower():
        return refused(400, "Prompt must contain the word 'json' in some form to use 'response_format'.")
    this_turn = _this_turn(messages, lambda message: message["role"] == "user")
    if any("tool_calls" in one and "reasoning_content" not in one for one in messages) or any(
        "tool_calls" in one and one["reasoning_content"] != "Hmm." for one in this_turn
    ):
        return refused(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    return compatible(request, reasoning_content="Hmm.")


def mistral(request):
    messages = request.body["messages"]
    ids = [call["id"] for call in _calls_in(messages)] + [
        one["tool_call_id"] for one in messages if "tool_call_id" in one
    ]
    if wrong := [one for one in ids if not re.fullmatch("[a-zA-Z0-9]{9}", one)]:
        return refused(400, f"Tool call id was {wrong[0]} but must be a-z, A-Z, 0-9, with a length of 9.")
    if "tool user" in " ".join(message["role"] for message in messages):
        return refused(400, "Unexpected role 'user' after role 'tool'")
    return compatible(request)


def ollama(request, context=4096):
    """Of a prompt that does not fit it keeps the end, in half of the context."""
    tokens = sum(len(message["content"] or "") for message in request.body["messages"]) // 4
    read = tokens if tokens <= context else context // 2 + 2
    return compatible(request) | {"usage": {"prompt_tokens": read, "completion_tokens": 2, "total_tokens": read + 2}}


# Responses

REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "opaque"}


def response(*output, **fields):
    usage = {
        "input_tokens": 90,
        "input_tokens_details": {"cached_tokens": 50, "cache_write_tokens": 30},
        "output_tokens": 2,
        "output_tokens_details": {"reasoning_tokens": 1},
        "total_tokens": 92,
    }
    settings = {"model": "gpt", "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    answer = {"id": "r", "object": "response", "created_at": 1, "status": "completed", "output": list(output)}
    return Response.model_validate(answer | settings | {"usage": usage, "error": None} | fields).to_dict()


def message(text, phase="final_answer"):
    part = text if isinstance(text, dict) else {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [part], "phase": phase}


def function_call(name):
    return {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": name, "arguments": json.dumps(CITY)}


def openai(request):
    body = request.body
    if request.path.endswith("/models") or request.headers["authorization"] != f"Bearer {KEY}":
        return compatible(request)
    if not request.path.endswith("/responses"):
        return refused(400, "Function tools with reasoning_effort are not supported in /v1/chat/completions.")
    written_here = any(item.get("id") == "fc_1" or item.get("call_id") == "call_1" for item in body["input"])
    if written_here and not any(item.get("encrypted_content") == "opaque" for item in body["input"]):
        return refused(400, "Item 'fc_1' was provided without its required 'reasoning' item.")
    if body.get("tools") and body["input"][-1].get("role") == "user":
        return response(REASONING, function_call(body["tools"][0]["name"]))
    return response(message(MOOD if "is_question" in json.dumps(body.get("text")) else REPLY))


def azure(request):
    return openai(request) if request.path.startswith("/openai/v1/") else refused(404, "Resource not found")


# The providers' own APIs


def claude_says(*content, stop_reason="end_turn"):
    from anthropic.types import Message

    usage = {"input_tokens": 10, "cache_read_input_tokens": 50, "cache_creation_input_tokens": 30, "output_tokens": 2}
    fields = {"id": "msg", "type": "message", "role": "assistant", "model": "claude", "stop_reason": stop_reason}
    return Message.model_validate(fields | {"content": content, "usage": usage}).to_dict()


def anthropic(request):
    body = request.body
    if request.headers.get("authorization") != f"Bearer {KEY}":
        return refused(401, "Invalid API key.", type="authentication_error")
    if request.path.startswith("/v1/models"):
        return {"data": [{"id": "small", "type": "model"}, {"id": "large", "type": "model"}], "has_more": False}
    if not request.path.startswith("/v1/messages") or "max_tokens" not in body:
        return refused(400, "max_tokens: Field required")
    blocks = [block for one in body["messages"] for block in one["content"]]
    if any(block.get("id") == "toolu_1" for block in blocks) and SIGNATURE not in json.dumps(blocks):
        return refused(400, "Expected `thinking` or `redacted_thinking`, but found `tool_use`.")
    if body.get("tools") and blocks[-1]["type"] == "text":
        thinking = {"type": "thinking", "thinking": "Hmm.", "signature": SIGNATURE}
        call = {"type": "tool_use", "id": "toolu_1", "name": body["tools"][0]["name"], "input": CITY}
        return claude_says(thinking, call, stop_reason="tool_use")
    return claude_says({"type": "text", "text": MOOD if "is_question" in json.dumps(body) else REPLY})


def gemini_says(*parts, finish_reason="STOP"):
    from google.genai.types import GenerateContentResponse

    usage = {"promptTokenCount": 9, "candidatesTokenCount": 2, "thoughtsTokenCount": 100, "totalTokenCount": 111}
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": finish_reason}
    answer = {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "gemini"}
    GenerateContentResponse.model_validate_json(json.dumps(answer))
    return answer


def gemini(request):
    body = request.body
    if request.headers.get("x-goog-api-key") != KEY:
        details = [{"reason": "API_KEY_INVALID"}]
        return refused(400, "API key not valid.", code=400, status="INVALID_ARGUMENT", details=details)
    if request.path.startswith("/v1beta/models?"):
        return {"models": [{"name": "models/small"}, {"name": "models/large"}]}
    this_turn = _this_turn(body["contents"], lambda one: one["role"] == "user" and "text" in one["parts"][-1])
    if any(
        "functionCall" in part and part.get("thoughtSignature") != SIGNATURE
        for one in this_turn
        for part in one["parts"]
    ):
        return refused(400, "Function call is missing a thought_signature.", code=400, status="INVALID_ARGUMENT")
    if body.get("tools") and len(this_turn) == 1:
        call = {"name": body["tools"][0]["functionDeclarations"][0]["name"], "args": CITY}
        return gemini_says({"functionCall": call, "thoughtSignature": SIGNATURE})
    return gemini_says(
        {"text": "Hmm.", "thought": True}, {"text": MOOD if "is_question" in json.dumps(body) else REPLY}
    )
