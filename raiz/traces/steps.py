"""What one span says about a turn, by OpenTelemetry's GenAI conventions."""

import hashlib
import json as plain_json
from typing import Any, NotRequired, TypedDict

from raiz.common import json
from raiz.common.json import Json
from raiz.conversations.serializers import MAX_TEXT
from raiz.traces.models import Fate
from raiz.traces.otlp import SentSpan

AGENT, MODEL, TOOL = "agent", "model", "tool"
KINDS = {
    **dict.fromkeys(["invoke_agent", "invoke_workflow"], AGENT),
    **dict.fromkeys(["chat", "generate_content", "text_completion"], MODEL),
    "execute_tool": TOOL,
}
MAX_HISTORY = 200  # Messages before a turn that are kept, to fill in for turns whose own spans never come.
MEDIA_PARTS = {"blob", "uri", "file", "binary", "image-url", "audio-url", "video-url", "document-url"}
RETRY_MARK = "<pyai:retry_feedback>"  # Pydantic AI asks the model for another answer in the user's voice.
UNRECORDED = "[not recorded]"  # Stands for a contact's message that the instrumentation wrote with no parts.

Mark = tuple[str, str]


class TracedCall(TypedDict):
    id: str
    name: str
    arguments: Any
    result: NotRequired[Any]


class TracedLine(TypedDict):
    role: str
    text: str
    calls: NotRequired[list[TracedCall]]


class Step(TypedDict):
    start: int  # Microseconds since 1970.
    end: int
    failed: bool
    release: str | None
    history: str  # A hash of the lines before this turn. They are long and seldom needed, so they are kept apart.
    follows: str  # The `ending` of that history.
    asked: list[str]  # The contact's messages that this turn answers.
    text: str  # The reply so far.
    calls: list[TracedCall]
    results: Json  # By call id, for calls that this span does not show.
    continues: bool  # The model had already worked on this turn.


class Unusable(Exception):
    def __init__(self, fate: Fate) -> None:
        self.fate = fate


def kind_of(span: SentSpan) -> str:
    operation = span.attributes.get("gen_ai.operation.name")
    if operation is None and span.attributes.keys() & {"gen_ai.input.messages", "gen_ai.output.messages"}:
        return MODEL
    return KINDS.get(str(operation), "")


def key_of(span: SentSpan) -> str:
    """A resource's attributes are not read: they are the same for every contact of a process."""
    return _label(span.attributes.get("gen_ai.conversation.id")) or _label(span.attributes.get("session.id"))


def step_of(span: SentSpan, kind: str) -> tuple[Step, str]:
    """The step, and its history as `history_of` reads it. Raises Unusable."""
    attributes = span.attributes
    if attributes.get("pydantic_ai.root_conversation_id") not in (None, attributes.get("gen_ai.conversation.id")):
        raise Unusable(Fate.INNER)
    has_messages = attributes.keys() & {"gen_ai.input.messages", "gen_ai.output.messages", "pydantic_ai.all_messages"}
    if not has_messages and _is_in_another_format(attributes):
        raise Unusable(Fate.OTHER_FORMAT)
    if not kind:
        raise Unusable(Fate.UNRELATED)
    labels = attributes.get("raiz.release"), span.resource.get("raiz.release"), span.resource.get("service.version")
    step = Step(
        start=span.start_ns // 1000,
        end=span.end_ns // 1000,
        failed=span.is_error or "error.type" in attributes,
        release=next(filter(None, map(_label, labels)), "")[:200] or None,
        history="",
        follows="",
        asked=[],
        text="",
        calls=[],
        results={},
        continues=False,
    )
    history = ""
    try:
        if kind == TOOL:
            step["calls"] = [_executed(attributes, failed=step["failed"])]
        else:
            history = _read_messages(step, attributes, kind)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise Unusable(Fate.UNREADABLE) from None
    if any(len(text) > MAX_TEXT for text in [step["text"], *step["asked"]]):
        raise Unusable(Fate.TOO_LONG)
    if kind == MODEL and not (step["failed"] or step["asked"] or step["text"] or step["results"]):
        raise Unusable(Fate.NO_CONTENT)
    if step["asked"][-1:] == [UNRECORDED]:  # Nobody could judge the reply.
        raise Unusable(Fate.NO_QUESTION)
    return step, history


def history_of(written: str) -> list[TracedLine]:
    lines: list[TracedLine] = plain_json.loads(written or "[]")
    return [line | {"calls": list(map(_storable, line.get("calls", [])))} for line in lines]


def mark(line: TracedLine) -> Mark:
    """What a message is known by. Many agents remember a reply without what they wrote beside a tool call."""
    text = line["text"].strip()
    return line["role"], text.rpartition("\n\n")[2] if line["role"] == "agent" else text


def ending(marks: list[Mark]) -> str:
    """A hash of the last exchange."""
    return _hash(repr(marks[-2:]))


def _is_in_another_format(attributes: Json) -> bool:
    """A call to a model, as OpenInference writes it, or as the conventions and OpenLLMetry once did."""
    if attributes.keys() & {"gen_ai.prompt.0.role", "llm.input_messages.0.message.role"}:
        return True
    is_model_call = "gen_ai.system" in attributes or attributes.get("openinference.span.kind") == "LLM"
    return is_model_call and "gen_ai.operation.name" not in attributes


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _executed(attributes: Json, *, failed: bool) -> TracedCall:
    call = _call(
        attributes.get("gen_ai.tool.call.id"),
        attributes["gen_ai.tool.name"],
        attributes.get("gen_ai.tool.call.arguments"),
    )
    if "gen_ai.tool.call.result" in attributes:
        call["result"] = attributes["gen_ai.tool.call.result"]
    elif failed:
        call["result"] = {"error": _label(attributes.get("error.type")) or "The tool failed."}
    return _storable(call)


def _read_messages(step: Step, attributes: Json, kind: str) -> str:
    """Fills the step in, and returns its history."""
    reader = _SpanReader()
    for message in _listed(attributes.get("gen_ai.input.messages") or attributes.get("pydantic_ai.all_messages")):
        reader.read(message)
    step["continues"] = kind == MODEL and (bool(reader.calls or reader.results) or reader.is_retry)
    if kind == MODEL and not step["continues"]:
        reader.end_reply()  # The model was asked to follow up on its own earlier message.
    answers = _listed(attributes.get("gen_ai.output.messages"))
    for message in answers[:1] if kind == MODEL else answers:  # A model's further answers are alternatives.
        reader.read({"role": "assistant"} | message)
        step["failed"] |= message.get("finish_reason") == "error"
    step["asked"], step["text"] = reader.asked, reader.text
    step["calls"] = list(map(_storable, reader.calls))
    step["results"] = {call_id: _structured(result) for call_id, result in reader.results.items()}
    if not (lines := [line for line in reader.history[-MAX_HISTORY:] if len(line["text"]) <= MAX_TEXT]):
        return ""
    history = plain_json.dumps(lines)
    step["history"], step["follows"] = _hash(history), ending(list(map(mark, lines[-2:])))
    return history


class _SpanReader:
    """Reads a list of messages in order, and holds its last turn apart from the history."""

    def __init__(self) -> None:
        self.history: list[TracedLine] = []
        self.asked: list[str] = []
        self.bubbles: list[str] = []
        self.calls: list[TracedCall] = []
        self.results: Json = {}
        self.unanswered: dict[str, list[TracedCall]] = {}
        self.is_retry = False

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, self.bubbles))

    def read(self, message: Json) -> None:
        role, texts = message["role"], []
        parts = message["parts"] if "parts" in message else [{"type": "text", "content": message["content"]}]
        for part in parts:
            kind = part.get("type")
            if kind == "text":
                texts.append(json.storable(part.get("content") or ""))
            elif kind == "tool_call":
                self.calls.append(call := _call(part.get("id"), part["name"], part.get("arguments")))
                self.unanswered.setdefault(call["id"], []).append(call)
            elif kind == "tool_call_response":
                self._answer(part)
            elif kind in MEDIA_PARTS:
                texts.append(f"[{_label(part.get('modality')) or 'file'}]")
        text = "\n".join(filter(str.strip, texts))
        if role in ("assistant", "model"):
            self.bubbles.append(text)
        elif role == "user" and RETRY_MARK in text:
            self.bubbles[-1:], self.is_retry = [], True  # The contact never read the answer that was turned down.
        elif role == "user" and (text or not parts):
            self.end_reply()
            self.asked.append(text or UNRECORDED)

    def end_reply(self) -> None:
        if text := self.text:
            self.history += [TracedLine(role="contact", text=one) for one in self.asked]
            self.history.append(TracedLine(role="agent", text=text, calls=self.calls))
            self.asked = []
        self.bubbles, self.calls, self.results, self.unanswered, self.is_retry = [], [], {}, {}, False

    def _answer(self, part: Json) -> None:
        # The conventions' schema says `response`, and Pydantic AI writes `result`.
        if name := next((name for name in ("response", "result") if name in part), None):
            call_id, result = _label(part.get("id")), part[name]
            if waiting := self.unanswered.get(call_id):
                waiting.pop(0)["result"] = result
            elif len(self.calls) == 1 and "result" not in self.calls[0]:
                self.calls[0]["result"] = result  # OpenLLMetry gives a Responses call and its result different ids.
            else:
                self.results[call_id] = result


def _call(call_id: object, name: object, arguments: object) -> TracedCall:
    return TracedCall(id=_label(call_id), name=_label(name)[:200] or "?", arguments=arguments or {})


def _storable(call: TracedCall) -> TracedCall:
    call["arguments"] = _structured(call["arguments"])
    if "result" in call:
        call["result"] = _structured(call["result"])
    return call


def _listed(value: Any) -> list[Json]:
    """Where an SDK has no structured attributes, messages come as JSON in a string."""
    messages = plain_json.loads(value) if value and isinstance(value, str) else value or []
    if not isinstance(messages, list):
        raise TypeError
    return messages


def _structured(value: Any) -> Any:
    """A tool's arguments or result. What could not be stored as JSON is kept as text."""
    try:
        if isinstance(value, str) and value.startswith(("{", "[")):
            return json.loads(value)
        json.check(value, 1)
    except ValueError:
        return json.storable(json.as_text(value))
    return value


def _label(value: object) -> str:
    return json.storable(str(value)).strip() if isinstance(value, str | int) else ""
