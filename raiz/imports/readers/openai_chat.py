"""OpenAI chat messages, as the API's messages."""

from typing import Annotated, Any, Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError

from raiz.common import json
from raiz.common.json import Json


class Function(BaseModel):
    name: str
    arguments: str | Json = ""


class Call(BaseModel):
    id: str | None = None
    function: Function


class ChatMessage(BaseModel):
    role: Annotated[
        Literal["system", "developer", "user", "assistant", "tool"],
        BeforeValidator(lambda role: str(role).strip().lower()),
    ]
    content: Any = None
    refusal: str | None = None
    tool_calls: list[Call] | None = None
    tool_call_id: str | None = None


CHAT = TypeAdapter(list[ChatMessage])


def recognises(messages: list[Any]) -> bool:
    return any(isinstance(message, dict) and message.keys() & {"content", "tool_calls"} for message in messages)


def convert(chat: list[Any]) -> tuple[list[Json], list[str]]:
    """Return the messages, and apart from them the system's. Raises ValueError."""
    messages: list[Json] = []
    instructions: list[str] = []
    latest: dict[str | None, Json] = {}  # By id, which logs do reuse.
    waiting: list[Json] = []  # Calls that no message carries yet.

    def reply(text: str) -> None:
        if text or waiting:
            messages.append({"role": "agent", "text": text, "toolCalls": waiting.copy()})
            waiting.clear()

    for message in _parsed(chat):
        if message.role == "assistant":
            for call in message.tool_calls or []:
                latest[call.id] = {"name": call.function.name, "arguments": _arguments(call.function.arguments)}
                waiting.append(latest[call.id])
            if (text := _text(message.content or message.refusal)).strip():
                reply(text)
        elif message.role == "tool":
            if message.tool_call_id not in latest:
                raise ValueError(_("A tool's result has a tool_call_id that no earlier call has."))
            latest[message.tool_call_id]["result"] = message.content
        elif message.role == "user":
            reply("")
            messages.append({"role": "contact", "text": _text(message.content)})
        else:
            instructions.append(_text(message.content))
    reply("")
    return messages, instructions


def _parsed(chat: list[Any]) -> list[ChatMessage]:
    try:
        return CHAT.validate_python(chat)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        position, *path = fault["loc"]
        raise ValueError(f"{'.'.join([f'messages[{position}]', *map(str, path)])}: {fault['msg']}.") from None


def _text(content: Any) -> str:
    match content:
        case None:
            return ""
        case str():
            return content
        case list():
            return "\n".join(map(_text, content))
        case {"text": str(text)}:
            return text
        case {"type": str(kind)}:
            return f"[{kind}]"
    raise ValueError(_("A message's content must be a text, or a list of parts."))


def _arguments(written: str | Json) -> Json:
    """A model does write arguments that are not a JSON object. They are kept as it wrote them."""
    try:
        arguments = json.loads(written or "{}") if isinstance(written, str) else written
    except ValueError:
        arguments = None
    return arguments if isinstance(arguments, dict) else {"unparsed": written}
