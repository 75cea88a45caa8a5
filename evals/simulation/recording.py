"""The source of tool results for a replay. It has no network, so no tool can run."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from raiz.common.json import Json, as_text
from raiz.llm.calls import Allowance
from raiz.runtime.content import Tool, same_json
from raiz.runtime.prompt import NO_RESULT
from raiz.runtime.tools import ToolAnswer
from raiz.runtime.transcript import Contact, Reply, Said, ToolCall

COMPARED_LENGTH = 300


class Recording:
    def __init__(self, history: Sequence[Said], original: Reply | None, added: Sequence[ToolCall] = ()) -> None:
        self._added = added
        self._in_reply = _answered(original.bubbles if original else [])
        self._earlier = _answered(history)
        self._asked: list[ToolCall] = []

    @property
    def known_results(self) -> list[ToolCall]:
        """In the order in which they should be tried."""
        return [*self._added, *self._in_reply, *reversed(self._earlier)]

    async def answer(self, tool: Tool, arguments: Json, contact: Contact, allowance: Allowance) -> ToolAnswer:
        def equal(calls: Sequence[ToolCall]) -> list[ToolCall]:
            return [call for call in calls if call["name"] == tool.name and same_json(call["arguments"], arguments)]

        repeats = len(equal(self._asked))
        self._asked.append(ToolCall(name=tool.name, arguments=arguments))

        added = added_result(self._added, tool.name, arguments)
        # A result with no conditions is a fallback, so it yields to a recording of this very call.
        if added and (added["arguments"] or not equal([*self._in_reply, *self._earlier])):
            return ToolAnswer(added["result"], "case")
        if same := equal(self._in_reply):
            # A reply that read, changed and read again recorded two results for equal arguments.
            return ToolAnswer(same[min(repeats, len(same) - 1)]["result"], "exact")
        if same := equal(self._earlier):
            return ToolAnswer(same[-1]["result"], "exact")
        if others := [call for call in self._in_reply if call["name"] == tool.name]:
            closest = max(others, key=lambda call: _likeness(call["arguments"], arguments))
            note = "There is no result for your arguments. This one is for other arguments."
            return ToolAnswer({"note": note, "arguments": closest["arguments"], "result": closest["result"]}, "similar")
        return ToolAnswer({"note": NO_RESULT}, "none")


def added_result(added: Sequence[ToolCall], name: str, arguments: Json) -> ToolCall | None:
    """Of the results that the team gave a case, the one that says most about this call."""
    fitting = (call for call in added if call["name"] == name and _among(call["arguments"], arguments))
    return max(fitting, key=lambda call: len(call["arguments"]), default=None)


def _answered(messages: Sequence[Said]) -> list[ToolCall]:
    return [call for said in messages for call in said.tool_calls if "result" in call and "refused" not in call]


def _among(some: Json, arguments: Json) -> bool:
    return all(name in arguments and same_json(value, arguments[name]) for name, value in some.items())


def _likeness(recorded: object, arguments: Json) -> float:
    if not isinstance(recorded, dict):
        return 0

    def text(value: object) -> str:
        return as_text(value)[:COMPARED_LENGTH].casefold()

    shared = recorded.keys() & arguments.keys()
    alike = sum(SequenceMatcher(None, text(recorded[name]), text(arguments[name])).ratio() for name in shared)
    return alike / max(1, len(recorded.keys() | arguments.keys()))
