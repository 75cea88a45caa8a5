"""What is sent to an agent that runs elsewhere, and what is read from its answer, in each protocol.

A reader raises ValueError for an answer of another shape. It never guesses: a guess could pass a case.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic.alias_generators import to_camel

from raiz.common import json
from raiz.common.json import Json
from raiz.llm.calls import Entry, ModelSays, ToolRequest, ToolSays, UserSays
from raiz.runtime.transcript import Contact, Said, ToolCall, joined


class Shape(BaseModel):
    model_config = ConfigDict(strict=True, alias_generator=to_camel, validate_by_name=True)


class ReportedCall(Shape):
    name: str = Field(min_length=1, max_length=200)
    arguments: Json = {}
    result: Any = None


class DeploymentReport(Shape):
    """An answer in Raíz's own protocol, into which the others are read. None means that it did not say."""

    text: str
    tool_calls: list[ReportedCall] | None = Field(None, max_length=200)
    escalated: bool | None = None
    handed_off: bool | None = None
    release: str | None = None


def newest_message(history: Sequence[Said]) -> str:
    """All that the contact wrote since the last reply."""
    return joined(reversed([*takewhile(lambda said: said.role == "contact", reversed(history))]))


def raiz_request(history: Sequence[Said], now: datetime | None, contact: Contact, results: Sequence[ToolCall]) -> Json:
    return {
        "conversationId": contact.conversation_id,
        "now": now and now.isoformat(),
        "contact": {"name": contact.name, "phone": contact.phone},
        "messages": [
            {"role": said.role, "text": said.text if said.is_heard else "", "toolCalls": _calls(said.tool_calls)}
            for said in history
            if said.is_heard or said.tool_calls
        ],
        "toolResults": _calls(results),
    }


def read_raiz(answer: str) -> DeploymentReport:
    return DeploymentReport.model_validate(json.loads(answer))


def _calls(calls: Iterable[ToolCall]) -> list[Json]:
    return [{name: value for name, value in call.items() if name in ReportedCall.model_fields} for call in calls]


class ChatFunction(Shape):
    name: str = Field(min_length=1, max_length=200)
    arguments: str = ""


class ChatCall(Shape):
    id: str
    function: ChatFunction


class ChatMessage(Shape):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[ChatCall] | None = Field(None, max_length=50)


class ChatChoice(Shape):
    message: ChatMessage
    finish_reason: str | None = None


class ChatCompletion(Shape):
    choices: list[ChatChoice] = Field(min_length=1)
    release: str | None = None


def openai_request(entries: Iterable[Entry], contact: Contact) -> Json:
    """The deployment has its own instructions and tools, so neither is sent."""
    return {"model": "default", "user": contact.conversation_id, "messages": [*map(_chat_message, entries)]}


def read_openai(answer: str) -> tuple[ModelSays, str | None]:
    """What it said, and the release that it named."""
    whole = json.loads(answer)
    completion = ChatCompletion.model_validate(whole)
    message, ending = completion.choices[0].message, completion.choices[0].finish_reason
    return ModelSays(
        message.content or "",
        [ToolRequest(call.id, call.function.name, call.function.arguments) for call in message.tool_calls or []],
        is_cut_off=ending == "length",
        is_refusal=bool(message.refusal) or ending == "content_filter",
        native=whole["choices"][0]["message"],
    ), completion.release


def _chat_message(entry: Entry) -> object:
    match entry:
        case UserSays():
            return {"role": "user", "content": entry.text}
        case ToolSays():
            return {"role": "tool", "tool_call_id": entry.request_id, "content": entry.text}
        case ModelSays():
            calls = [
                {"id": one.id, "type": "function", "function": {"name": one.name, "arguments": one.arguments}}
                for one in entry.tool_requests
            ]
            message = {"role": "assistant", "content": entry.text or None, **({"tool_calls": calls} if calls else {})}
            return entry.native or message


class N8nItem(Shape):
    output: str | None = None  # What the AI Agent node writes.
    text: str | None = None  # What the Basic LLM Chain node writes.
    release: str | None = None


class N8nSource(Shape):
    node_name: str = ""


class N8nChunk(Shape):
    type: str
    content: str | None = None  # Most errors have none.
    metadata: N8nSource = N8nSource()


def n8n_request(history: Sequence[Said], contact: Contact) -> Json:
    """As n8n's own chat widget posts to a Chat Trigger."""
    return {"action": "sendMessage", "sessionId": contact.conversation_id, "chatInput": newest_message(history)}


def read_n8n(answer: str) -> DeploymentReport:
    """The last node's item, a list of its items, or a stream of chunks, one on each line."""
    try:
        whole = json.loads(answer)
    except ValueError:
        return _read_n8n_stream(answer)
    match whole:
        case {"executionStarted": True}:  # The reply would follow over a WebSocket.
            raise ValueError("set the Chat Trigger's Response Mode to When Last Node Finishes")
        case {"type": "begin" | "error" | "keepalive"}:  # A stream of one line.
            return _read_n8n_stream(answer)
    return _read_n8n_items(whole)


def _read_n8n_items(whole: object) -> DeploymentReport:
    items = TypeAdapter(list[N8nItem]).validate_python(whole if isinstance(whole, list) else [whole])
    texts = [item.text if item.output is None else item.output for item in items]
    if not texts or None in texts:
        raise ValueError("it has neither output nor text")
    return DeploymentReport(text="\n\n".join(filter(None, texts)), release=items[0].release)


def _read_n8n_stream(answer: str) -> DeploymentReport:
    sent = (N8nChunk.model_validate(json.loads(line)) for line in answer.split("\n") if line.strip())
    chunks = [chunk for chunk in sent if chunk.type != "keepalive"]  # One comes every 30 s, even after the reply's end.
    if error := next((chunk for chunk in chunks if chunk.type == "error"), None):
        raise StreamFailed(": ".join(filter(None, [error.metadata.node_name, error.content])))
    if not chunks:
        raise ValueError("it is empty. If the Chat Trigger streams, a node must stream the reply")
    if chunks[-1].type != "end":
        raise ValueError("it is a stream with no end")
    texts, release = [], None
    for chunk in chunks:
        if chunk.type == "item" and chunk.content:
            piece = _read_n8n_piece(chunk.content)
            texts.append(piece.text)
            release = release or piece.release
        elif chunk.type == "end":
            texts.append("\n\n")
    return DeploymentReport(text="".join(texts), release=release)


def _read_n8n_piece(content: str) -> DeploymentReport:
    """The AI Agent node streams words, and Respond to Webhook a whole item as JSON."""
    try:
        return _read_n8n_items(json.loads(content))
    except ValueError:
        return DeploymentReport(text=content)


class StreamFailed(Exception):
    """The deployment's own word that it failed, after it had answered 200."""


class DifyEvent(Shape):
    event: str = "message"
    answer: str | None = None
    conversation_id: str | None = None
    message: Any = None  # Of an error.
    data: Any = None


class DifyConversation(Shape):
    id: str


class DifyConversations(Shape):
    data: list[DifyConversation] = Field(min_length=1)


def dify_request(history: Sequence[Said], contact: Contact, dify_id: str) -> Json:
    """A stream is asked for, because Dify's Agent apps answer in no other way. Each conversation is its own user."""
    return {
        "query": newest_message(history),
        "inputs": {},
        "response_mode": "streaming",
        "user": contact.conversation_id,
        "conversation_id": dify_id,
        "auto_generate_name": False,
    }


def read_dify(answer: str) -> tuple[DeploymentReport, str | None]:
    """The reply, and Dify's id for the conversation."""
    pieces: list[str] = []
    events, last_kind = list(_dify_events(answer)), ""
    for event in events:
        has_failed = event.event == "workflow_finished" and isinstance(event.data, dict) and event.data.get("error")
        if event.event == "error" or has_failed:
            raise StreamFailed(json.as_text(has_failed or event.message))
        if event.answer is not None and event.event in ("message", "agent_message", "message_replace"):
            # Moderation replaces the reply, and the newer Agent apps repeat all of it after its pieces.
            is_repeat = (last_kind, event.event) == ("agent_message", "message") and event.answer
            if event.event == "message_replace" or is_repeat:
                pieces.clear()
            pieces.append(event.answer)
            last_kind = event.event
    if not any(event.event == "message_end" for event in events):
        raise ValueError("it is not a stream that ends in message_end")
    return DeploymentReport(text="".join(pieces)), next(
        (one.conversation_id for one in events if one.conversation_id), None
    )


def read_dify_conversation(answer: str) -> str:
    return DifyConversations.model_validate(json.loads(answer)).data[0].id


def _dify_events(answer: str) -> Iterator[DifyEvent]:
    if answer.lstrip().startswith("{"):  # The blocking mode, which a team can ask for in the fixed fields.
        whole = DifyEvent.model_validate(json.loads(answer))
        yield from [whole] if whole.answer is None else [whole, DifyEvent(event="message_end")]
    else:
        lines = (line.removeprefix("data:") for line in answer.split("\n") if line.startswith("data:"))
        yield from (DifyEvent.model_validate(json.loads(line)) for line in lines)
