"""A model's chat log, as the API's messages. OpenAI, Anthropic, Gemini and LangChain each write it their own way."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from django.utils.translation import gettext as _
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from raiz.common import json
from raiz.common.json import Json

ROLE_NAMES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
# OpenAI's Responses API lists these beside the messages, with no role.
ROLELESS_ITEMS = ("function_call", "function_call_output", "reasoning")


class ToolUse(NamedTuple):
    id: object
    name: str
    arguments: object


class ToolOutput(NamedTuple):
    id: object
    value: object


def _role(written: object) -> str:
    role = str(written).strip().lower()
    return ROLE_NAMES.get(role, role)


def _unwrapped(message: Any) -> Any:
    match message:
        case {"type": str(kind)} if kind in ROLELESS_ITEMS:
            return {"role": "assistant", "content": [message]}
        case {"type": str(kind), "data": dict(data)}:  # As LangChain stores it.
            return message | data | {"role": kind}
    return message


class LoggedMessage(BaseModel):
    role: Annotated[
        Literal["system", "user", "assistant", "tool"],
        BeforeValidator(_role),
        Field(validation_alias=AliasChoices("role", "type")),
    ]
    content: Any = Field(None, validation_alias=AliasChoices("content", "parts"))
    refusal: str | None = None
    tool_calls: list[Json] | None = None
    function_call: Json | None = None
    tool_call_id: Any = Field(None, validation_alias=AliasChoices("tool_call_id", "name"))
    sent_at: Any = Field(None, validation_alias="sentAt")
    release: Any = None

    def pieces(self) -> Iterator[str | ToolUse | ToolOutput]:
        if self.role == "tool":
            yield ToolOutput(self.tool_call_id, self.content)
            return
        said = list(_pieces(self.content or self.refusal))
        calls = [_call(call) for call in self.tool_calls or filter(None, [self.function_call])]
        # LangChain repeats in `tool_calls` the calls that are blocks of the content.
        yield from (piece for piece in said if not (calls and isinstance(piece, ToolUse)))
        yield from calls


LOG = TypeAdapter(list[Annotated[LoggedMessage, BeforeValidator(_unwrapped)]])


def recognises(messages: list[Any]) -> bool:
    keys = {"content", "tool_calls", "parts", "data"}
    return any(isinstance(message, dict) and message.keys() & keys for message in messages)


def convert(log: list[Any]) -> tuple[list[Json], list[str]]:
    """Return the messages, and apart from them the system's. Raises ValueError."""
    messages: list[Json] = []
    instructions: list[str] = []
    by_id: dict[str, list[Json]] = {}  # Logs reuse ids, and some know a call only by its tool's name.
    waiting: list[Json] = []  # Calls that no message carries yet.

    def reply(text: str, details: Json) -> None:
        if text or waiting:
            messages.append({"role": "agent", "text": text, "toolCalls": waiting.copy(), **details})
            waiting.clear()

    for message in _parsed(log):
        pieces, known = list(message.pieces()), {"sentAt": message.sent_at, "release": message.release}
        details = {name: value for name, value in known.items() if value}
        made: dict[str, list[Json]] = {}
        for piece in pieces:
            if isinstance(piece, ToolUse):
                waiting.append({"name": piece.name, "arguments": _arguments(piece.arguments)})
                made.setdefault(str(piece.id), []).append(waiting[-1])
                by_id[str(piece.id)] = made[str(piece.id)]
            elif isinstance(piece, ToolOutput):
                if not (calls := by_id.get(str(piece.id))):
                    raise ValueError(_("A tool's result has a tool_call_id that no earlier call has."))
                (calls.pop(0) if len(calls) > 1 else calls[0])["result"] = piece.value
        text = "\n".join(piece for piece in pieces if isinstance(piece, str))
        if message.role == "system":
            instructions.append(text)
        elif message.role == "assistant" and text.strip():
            reply(text, details)
        elif message.role == "user" and (text or not pieces):  # One that only carries results is not the contact's.
            reply("", {})
            messages.append({"role": "contact", "text": text, **details})
    reply("", {})
    return messages, instructions


def _parsed(log: list[Any]) -> list[LoggedMessage]:
    try:
        return LOG.validate_python(log)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        position, *path = fault["loc"]
        raise ValueError(f"{'.'.join([f'messages[{position}]', *map(str, path)])}: {fault['msg']}.") from None


def _pieces(content: Any) -> Iterator[str | ToolUse | ToolOutput]:
    match content:
        case None | {"type": "thinking" | "redacted_thinking" | "reasoning"} | {"thought": True}:
            pass  # The contact never saw the model's reasoning.
        case str(text) | {"text": str(text)} | {"refusal": str(text)}:
            yield text
        case list():
            for part in content:
                yield from _pieces(part)
        case {"type": "tool_use" | "server_tool_use" | "mcp_tool_use" | "function_call" | "tool_call"}:
            yield _call(content)
        case {"functionCall": dict(call)} | {"function_call": dict(call)}:
            yield _call(call)
        case {"tool_use_id": call_id}:
            yield ToolOutput(call_id, content.get("content"))
        case {"type": "function_call_output"}:
            yield ToolOutput(content.get("call_id"), content.get("output"))
        case {"functionResponse": dict(result)} | {"function_response": dict(result)}:
            yield ToolOutput(result.get("id") or result.get("name"), result.get("response"))
        case {"type": "text" | "input_text" | "output_text"}:
            raise ValueError(_("A message has a part of the type text, with no text in it."))
        case {"type": str(kind)} if "tool" in kind:
            raise ValueError(_("A message has a part of the unknown type %(type)r.") % {"type": kind[:60]})
        case {"type": str(kind)}:
            yield f"[{kind}]"
        case _:
            raise ValueError(_("A message's content must be a text, or a list of parts."))


def _call(written: Json) -> ToolUse:
    call = written["function"] if isinstance(written.get("function"), dict) else written
    if not isinstance(name := call.get("name"), str):
        raise ValueError(_("A tool call has no name."))
    arguments = call.get("arguments") or call.get("input") or call.get("args") or {}
    return ToolUse(written.get("call_id") or written.get("id") or name, name, arguments)


def _arguments(written: object) -> Json:
    """A model does write arguments that are not a JSON object. They are kept as it wrote them."""
    try:
        arguments = json.loads(written) if isinstance(written, str) else written
    except ValueError:
        arguments = None
    return arguments if isinstance(arguments, dict) else {"unparsed": written}
