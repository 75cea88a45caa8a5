"""A conversation's messages, worked out from all of its spans.

A turn adds only what is new in it: the contact's last messages, and the reply. The history that it repeats is read
only to fill in for turns whose own spans are missing.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from raiz.common.json import Json
from raiz.conversations.serializers import A_WEEK_IN_MS
from raiz.traces.steps import AGENT, MODEL, TOOL, Mark, Step, TracedCall, TracedLine, ending, mark

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Histories = Callable[[str], list[TracedLine]]  # Fetches the lines that a step names by their hash.


class Placed(NamedTuple):
    trace_id: str
    span_id: str
    run_id: str
    kind: str
    step: Step


@dataclass
class TracedTurn:
    trace_id: str
    start: int
    end: int = 0
    failed: bool = False
    release: str | None = None
    history: str = ""
    follows: str = ""
    asked: list[str] = field(default_factory=list)
    text: str = ""
    calls: list[TracedCall] = field(default_factory=list)

    def follow(self, step: Step) -> None:
        """Take in a later call to the model."""
        repeats_the_turn = bool(step["asked"])
        if not self.asked and not self.text:
            self.history, self.follows, self.asked = step["history"], step["follows"], step["asked"]
        self.text = step["text"] if repeats_the_turn else "\n\n".join(filter(None, [self.text, step["text"]]))
        self.end, self.failed = max(self.end, step["end"]), step["failed"]
        self.release = step["release"] or self.release
        self.add_calls(step)

    def add_calls(self, step: Step, *, wins: bool = True) -> None:
        """With `wins`, its results replace those that are known: what the model read counts over a tool's own span."""
        unmatched = list(self.calls)
        for call in step["calls"]:
            at = next((at for at, known in enumerate(unmatched) if _is_same_call(known, call)), None)
            if at is None:
                self.calls.append(call.copy())
                continue
            known = unmatched.pop(at)
            if "result" in call and (wins or "result" not in known):
                known["result"] = call["result"]
        for known in self.calls:
            if known["id"] in step["results"]:
                known["result"] = step["results"][known["id"]]

    def is_continued_by(self, trace_id: str, step: Step) -> bool:
        """Without a span for the agent, only the messages say where a turn ends."""
        is_same_question = (step["asked"], step["history"]) == (self.asked, self.history)
        if step["continues"]:
            return is_same_question or not step["asked"]
        if self.failed:
            return is_same_question or (trace_id == self.trace_id and not (self.asked and step["asked"]))
        if trace_id != self.trace_id:
            return False
        return (is_same_question and bool(self.asked)) or (step["failed"] and not step["asked"])


def moment(microseconds: int) -> datetime:
    return EPOCH + timedelta(microseconds=microseconds)


def messages_of(spans: Iterable[Placed], histories: Histories, *, opens_the_chat: bool) -> list[Json]:
    """Each message's fields. Unless these spans open the chat, the history before them is in another conversation."""
    messages: list[Json] = []
    heard: list[Mark] = []
    for turn in _turns(spans):
        missing = _missing(turn, heard, histories) if heard or not opens_the_chat else histories(turn.history)
        lines = [(line, None) for line in missing] + [
            (TracedLine(role="contact", text=text), turn) for text in turn.asked
        ]
        for line, own in lines[_count_unanswered_repeats(heard, [mark(line) for line, _own in lines]) :]:
            time = moment(own.start) if own else None
            messages.append(_fields(line["role"], line["text"], line.get("calls", []), sent_at=time))
            heard.append(mark(line))
        if turn.failed or turn.text or turn.calls:
            reply = _fields("agent", "" if turn.failed else turn.text, turn.calls, sent_at=moment(turn.end))
            latency = min((turn.end - turn.start) // 1000, A_WEEK_IN_MS)
            status = "failed" if turn.failed else "completed"
            messages.append(reply | {"latency_ms": latency, "release": turn.release, "status": status})
            if reply["text"]:
                heard.append(mark(TracedLine(role="agent", text=turn.text)))
    return messages if heard else []


def hides_calls(spans: list[Placed]) -> bool:
    """An agent's span need not list its tool calls. The model's spans always do."""
    runs = {kind: {(one.trace_id, one.run_id) for one in spans if one.kind == kind} for kind in (AGENT, MODEL)}
    return bool(runs[AGENT] - runs[MODEL])


def _turns(spans: Iterable[Placed]) -> list[TracedTurn]:
    runs: dict[tuple[str, str], list[Placed]] = {}
    for span in sorted(spans, key=lambda span: (span.step["start"], -span.step["end"], span.trace_id, span.span_id)):
        runs.setdefault((span.trace_id, span.run_id or span.span_id), []).append(span)
    turns: list[TracedTurn] = []
    for (trace_id, _run_id), members in runs.items():
        first, last = members[0], turns[-1] if turns else None
        if first.run_id:
            turns += _of_run(members, last)
        elif first.kind == TOOL:
            if owner := next((turn for turn in reversed(turns[-5:]) if _made(turn, trace_id, first.step)), None):
                owner.add_calls(first.step, wins=False)
        elif last and last.is_continued_by(trace_id, first.step):
            last.follow(first.step)
        else:
            turns.append(TracedTurn(trace_id, first.step["start"]))
            turns[-1].follow(first.step)
    return turns


def _of_run(members: list[Placed], last: TracedTurn | None) -> Iterator[TracedTurn]:
    """The turn under one agent span. It yields none if it carries on the `last` one, as a second agent does."""
    run = next((span for span in members if span.span_id == span.run_id), members[0])
    whole, turn = run.step, TracedTurn(run.trace_id, run.step["start"])
    for span in members:
        if span.kind == TOOL:
            turn.add_calls(span.step, wins=False)
        elif span is not run and (span.kind == MODEL or (span.kind == AGENT and span.step["asked"])):
            turn.follow(span.step)
    # The agent's own span knows best what the contact wrote and read, and whether the turn failed in the end.
    if whole["asked"]:
        turn.asked = whole["asked"]
    if whole["history"]:
        turn.history, turn.follows = whole["history"], whole["follows"]
    turn.add_calls(whole)
    turn.text, turn.release = whole["text"] or turn.text, whole["release"] or turn.release
    turn.end, turn.failed = whole["end"], whole["failed"] or (turn.failed and not turn.text)
    if (
        last
        and last.trace_id == turn.trace_id
        and turn.asked
        and (last.asked, last.history) == (turn.asked, turn.history)
    ):
        last.follow({**whole, "asked": turn.asked, "text": turn.text, "calls": turn.calls, "failed": turn.failed})
    else:
        yield turn


def _made(turn: TracedTurn, trace_id: str, tool: Step) -> bool:
    call_id = tool["calls"][0]["id"]
    return turn.trace_id == trace_id or any(call_id and call_id == call["id"] for call in turn.calls)


def _is_same_call(one: TracedCall, other: TracedCall) -> bool:
    if one["id"] and other["id"]:
        return (one["id"], one["name"]) == (other["id"], other["name"])
    return one["name"] == other["name"] and (one["arguments"] == other["arguments"] or not other["arguments"])


def _missing(turn: TracedTurn, heard: list[Mark], histories: Histories) -> list[TracedLine]:
    """What its history holds after the last reply that is known. Nothing, unless the two surely line up."""
    end = next((at + 1 for at in reversed(range(len(heard))) if heard[at][0] == "agent"), len(heard))
    if not end or turn.follows == ending(heard[max(0, end - 2) : end]):
        return []
    history = histories(turn.history)
    marks, shortest = list(map(mark, history)), min(2, end)
    for at in range(len(marks), shortest - 1, -1):  # From the latest place, so that no doubt stores a message twice.
        length = min(at, end)
        if marks[at - length : at] == heard[end - length : end]:
            return history[at:]
    return []


def _count_unanswered_repeats(heard: list[Mark], new: list[Mark]) -> int:
    """Messages that got no reply come again at the start of the next turn."""
    questions = next((at for at, (role, _text) in enumerate(new) if role != "contact"), len(new))
    return next((count for count in range(min(questions, len(heard)), 0, -1) if heard[-count:] == new[:count]), 0)


def _fields(role: str, text: str, calls: list[TracedCall], *, sent_at: datetime | None) -> Json:
    tool_calls = [{name: value for name, value in call.items() if name != "id"} for call in calls]
    unknown = {"latency_ms": None, "release": None, "status": "completed"}
    return {"role": role, "text": text, "tool_calls": tool_calls, "sent_at": sent_at, **unknown}
