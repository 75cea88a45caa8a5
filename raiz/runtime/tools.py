"""The tools that an agent is offered, and the source that answers the team's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from raiz.common.json import Json
from raiz.llm.calls import Allowance, ToolSpec
from raiz.llm.errors import Failed, Failure
from raiz.runtime.content import Content, Tool
from raiz.runtime.transcript import Contact, Refusal, ToolCall

SEARCH, ESCALATE, TRANSFER, GO_TO = "search_knowledge", "escalate_to_team", "transfer_to_human", "go_to"
BUILT_IN = (SEARCH, ESCALATE, TRANSFER, GO_TO)


@dataclass(frozen=True)
class ToolAnswer:
    result: Any
    match: str | None = None
    refused: Refusal | None = None

    def note_in(self, call: ToolCall) -> None:
        call["result"] = self.result
        if self.match:
            call["match"] = self.match
        if self.refused:
            call["refused"] = self.refused


class ToolSource(Protocol):
    @property
    def known_results(self) -> Sequence[ToolCall]:
        """Those that it has before any call, for a deployment that answers its own."""

    async def answer(self, tool: Tool, arguments: Json, contact: Contact, allowance: Allowance) -> ToolAnswer:
        """Raises Failed when the tool gave no usable answer."""


def offered_tools(content: Content, exits: dict[str, str]) -> list[ToolSpec]:
    """`exits` gives the condition for each node that the agent may go to."""
    tools = [ToolSpec(tool.name, tool.description, tool.parameters) for tool in content.integration_skills]
    if content.knowledge:
        titles = "; ".join(document.title for document in content.knowledge[:30])
        tools.append(
            _spec(SEARCH, f"Search the business's documents before stating facts from them: {titles}", "query")
        )
    tools += [
        _spec(ESCALATE, "Flag this conversation for the team to look at. You go on answering.", "reason"),
        _spec(TRANSFER, "Hand the conversation to a person. You write one last message, then stay silent.", "reason"),
    ]
    if exits:
        conditions = "".join(f"\n- {node_id}: {condition}" for node_id, condition in exits.items())
        purpose = f"Move to another step as soon as its condition holds, before you reply:{conditions}"
        tools.append(_spec(GO_TO, purpose, "node", enum=list(exits)))
    return tools


def complaint_about(arguments: Any, tool: ToolSpec) -> str | None:
    if not isinstance(arguments, dict):
        return "The arguments must be a JSON object."
    # An empty registry keeps a `$ref` from being fetched over the network.
    validator = validator_for(tool.parameters, Draft202012Validator)(tool.parameters, registry=Registry())
    try:
        error = best_match(validator.iter_errors(arguments))
    except (Unresolvable, RecursionError):
        raise Failed(Failure.TOOL_ERROR, f"{tool.name}: its schema has a $ref that cannot be followed") from None
    return f"Invalid arguments at {error.json_path}: {error.message}" if error else None


def _spec(name: str, description: str, parameter: str, **limits: Any) -> ToolSpec:
    schema = {"type": "object", "properties": {parameter: {"type": "string", **limits}}, "required": [parameter]}
    return ToolSpec(name, description, schema)
