"""Chat Completions: the API that compatible servers have."""

from raiz.common.json import Json, as_text, storable
from raiz.llm.calls import Call, Entry, ModelSays, ToolRequest, ToolSays, Usage, UserSays, without_reasoning

PATH = "/chat/completions"


def body(call: Call) -> Json:
    fields: Json = {
        "model": call.model,
        "messages": [{"role": "system", "content": call.whole_system}, *map(_message, call.entries)],
    }
    if call.tools:
        fields["tools"] = [{"type": "function", "function": vars(tool)} for tool in call.tools]
    if call.schema:
        schema = {"name": "answer", "strict": True, "schema": call.schema}
        fields["response_format"] = {"type": "json_schema", "json_schema": schema}
    if call.reasoning_effort:
        fields["reasoning_effort"] = call.reasoning_effort
    return fields


def read(answer: Json) -> tuple[ModelSays, Usage]:
    choice = answer["choices"][0]
    if choice.get("finish_reason") == "error":  # A gateway lost its provider halfway through the text.
        raise ValueError("The answer did not finish.")
    message = choice["message"]
    requests = [
        ToolRequest(call.get("id") or "", storable(call["function"]["name"]), as_text(call["function"]["arguments"]))
        for call in message.get("tool_calls") or []
    ]
    content = message.get("content") or message.get("refusal") or ""
    # Some compatible servers give parts, with the model's reasoning among them.
    text = content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")
    used = answer.get("usage") or {}
    cached = (used.get("prompt_tokens_details") or {}).get("cached_tokens")
    return (
        ModelSays(
            storable(without_reasoning(text)),
            requests,
            is_cut_off=choice.get("finish_reason") in ("length", "content_filter"),
            is_refusal=bool(message.get("refusal")) or choice.get("finish_reason") == "content_filter",
        ),
        Usage(1, used.get("prompt_tokens") or 0, cached or 0, used.get("completion_tokens") or 0),
    )


def _message(entry: Entry) -> Json:
    match entry:
        case UserSays(text):
            return {"role": "user", "content": text}
        case ToolSays(request_id, text):
            return {"role": "tool", "tool_call_id": request_id, "content": text}
        case ModelSays(text, requests):
            calls = [
                {"id": one.id, "type": "function", "function": {"name": one.name, "arguments": one.arguments}}
                for one in requests
            ]
            said = {"content": text or None, "tool_calls": calls} if calls else {"content": text}
            return {"role": "assistant", **said}
