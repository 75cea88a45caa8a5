"""The source of tool results for a simulation: the business's systems, played by a model. It has no network."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from evals.checks.material import with_data, without_empty
from evals.prompts import prompt
from evals.simulation.recording import added_result
from raiz.common import json
from raiz.common.json import Json
from raiz.llm.calls import Allowance
from raiz.llm.client import Models
from raiz.llm.errors import Failed
from raiz.llm.structured import Answer, ask
from raiz.runtime.content import Content, Tool
from raiz.runtime.prompt import NO_RESULT
from raiz.runtime.tools import BUILT_IN, ToolAnswer
from raiz.runtime.transcript import Contact, Said, ToolCall

FIELD_NAME = re.compile(r"[a-z_][A-Za-z_]{0,39}")


class PlayedResult(Answer):
    result: str


@dataclass(frozen=True)
class World:
    """Its state is its text and the calls made so far, so a saved transcript is all that it takes to go on."""

    models: Models
    model: str
    content: Content
    date: str
    text: str | None
    fixed: Sequence[ToolCall] = ()  # The results that the team gave a case.
    forms: Mapping[str, Any] = field(default_factory=dict)  # By tool, the `form_of` a real answer.
    calls: list[ToolCall] = field(default_factory=list)

    @property
    def known_results(self) -> Sequence[ToolCall]:
        return self.fixed

    def after(self, history: Sequence[Said]) -> Self:
        return replace(self, calls=system_calls(history))

    async def answer(self, tool: Tool, arguments: Json, contact: Contact, allowance: Allowance) -> ToolAnswer:
        """The turn's `allowance` is not charged: the time that a model takes to play a tool is not the agent's."""
        if fixed := added_result(self.fixed, tool.name, arguments):
            answer = ToolAnswer(fixed["result"], "case")
        elif self.text:
            answer = ToolAnswer(await self._play(tool, arguments, contact), "simulated")
        else:
            return ToolAnswer({"note": NO_RESULT}, "none")
        self.calls.append(ToolCall(name=tool.name, arguments=arguments, result=answer.result))
        return answer

    async def _play(self, tool: Tool, arguments: Json, contact: Contact) -> Any:
        system = with_data(prompt("world", self.content.language), {"tools": describe_tools(self.content, self.forms)})
        is_known = contact != Contact.for_tests(contact.conversation_id)
        material = {
            "date": self.date,
            "world": self.text,
            "caller": is_known and {"name": contact.name, "phone": contact.phone},
            "fixedResults": self.fixed,
            "earlierCalls": self.calls,
            "call": {"name": tool.name, "arguments": arguments},
        }
        try:
            played = await ask(
                self.models,
                self.model,
                system,
                without_empty(material),
                PlayedResult,
                accept=lambda one: bool(one.result.strip()),
            )
        except Failed as failure:
            raise Failed(failure.code, f"{tool.name}: the model that plays it gave no answer") from None
        try:
            return json.loads(played.result)
        except ValueError:
            return played.result


def system_calls(messages: Sequence[Said]) -> list[ToolCall]:
    """All that a world knows of a chat: the calls that reached a system, with their results."""
    return [
        ToolCall(name=call["name"], arguments=call["arguments"], result=call["result"])
        for said in messages
        for call in said.tool_calls
        if call["name"] not in BUILT_IN and "result" in call and "refused" not in call
    ]


def describe_tools(content: Content, forms: Mapping[str, Any] | None = None) -> list[Json]:
    return [
        without_empty(
            {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
                "sampleResult": tool.sample_result or (forms or {}).get(tool.name),
            }
        )
        for tool in content.integration_skills
    ]


def form_of(result: Any) -> Any:
    """A real answer with nothing left of its people. A key that is not a plain field name may be data, and goes too."""
    if isinstance(result, dict):
        return {name: form_of(part) for name, part in result.items() if FIELD_NAME.fullmatch(name)}
    if isinstance(result, list):
        return [form_of(part) for part in result[:1]]
    return {str: "<text>", bool: "<boolean>", int: "<number>", float: "<number>"}.get(type(result))
