"""Responses: the only API on which OpenAI's recent models take tools together with a reasoning effort."""

from raiz.common.json import Json, storable
from raiz.llm.calls import Call, Entry, ModelSays, ToolRequest, ToolSays, Usage, UserSays

PATH = "/responses"


def body(call: Call) -> Json:
    history = [item for entry in call.entries for item in _items(entry)]
    fields: Json = {
        "model": call.model,
        "input": [{"role": "system", "content": call.whole_system}, *history],
        "store": False,
    }
    if call.tools:
        # Strict is the default here, and would make every parameter of a team's schema required.
        fields["tools"] = [{"type": "function", "strict": False, **vars(tool)} for tool in call.tools]
    if call.schema:
        fields["text"] = {"format": {"type": "json_schema", "name": "answer", "strict": True, "schema": call.schema}}
    if call.reasoning_effort:
        fields["reasoning"] = {"effort": call.reasoning_effort}
    return fields


def read(answer: Json) -> tuple[ModelSays, Usage]:
    if answer["status"] not in ("completed", "incomplete"):
        raise ValueError("The response did not finish.")
    items = answer["output"]
    # Commentary is the model talking on its way to a tool, not its reply.
    said = [item for item in items if item["type"] == "message" and item.get("phase") != "commentary"]
    text = "".join(part.get("text") or part.get("refusal") or "" for item in said for part in item["content"])
    requests = [
        ToolRequest(item["call_id"], storable(item["name"]), item["arguments"])
        for item in items
        if item["type"] == "function_call"
    ]
    used = answer.get("usage") or {}
    cached = (used.get("input_tokens_details") or {}).get("cached_tokens")
    return (
        ModelSays(
            storable(text),
            requests,
            is_cut_off=answer["status"] == "incomplete",
            native_items=items,
            is_refusal=any(part["type"] == "refusal" for item in said for part in item["content"]),
        ),
        Usage(1, used.get("input_tokens") or 0, cached or 0, used.get("output_tokens") or 0),
    )


def _items(entry: Entry) -> list[Json]:
    match entry:
        case UserSays(text):
            return [{"role": "user", "content": text}]
        case ToolSays(request_id, text):
            return [{"type": "function_call_output", "call_id": request_id, "output": text}]
        case ModelSays(text, requests):
            calls = [
                {"type": "function_call", "call_id": one.id, "name": one.name, "arguments": one.arguments}
                for one in requests
            ]
            return list(entry.native_items) or [*([{"role": "assistant", "content": text}] if text else []), *calls]
