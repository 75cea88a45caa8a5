"""All that an agent's model reads. Released defaults never change: every stored hash depends on them."""

import hashlib
from functools import cached_property
from typing import Any, Literal, Self

import rfc8785
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from raiz.common.json import Json


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True
    )


class Skill(Part):
    name: str
    description: str = ""
    instructions: str = ""


class HttpRequest(Part):
    method: str = "GET"
    url: str
    headers: dict[str, str] = {}


class Tool(Part):
    name: str
    description: str = ""
    parameters: Json = {"type": "object", "properties": {}}
    request: HttpRequest | None = None
    sample_result: Any = None
    in_simulation: Literal["call", "sample"] = "call"


class Document(Part):
    title: str
    text: str


class Node(Part):
    id: str
    type: Literal["step", "end", "handoff"] = "step"
    label: str = ""
    instructions: str = ""
    outcome: Literal["resolved", "abandoned", "handoff", "error", "unknown"] = "resolved"  # Of an `end` node.


class Edge(Part):
    source: str = Field(alias="from")
    to: str
    condition: str = ""


class Flow(Part):
    start: str = ""
    nodes: list[Node] = []
    edges: list[Edge] = []

    def node(self, node_id: str | None) -> Node | None:
        return next((node for node in self.nodes if node.id == node_id), None)

    def step(self, node_id: str | None) -> Node | None:
        node = self.node(node_id)
        return node if node and node.type == "step" else None


class Content(Part):
    instructions: str
    skills: list[Skill] = []
    integration_skills: list[Tool] = []
    model: str = "arbolito/balanced"
    reasoning_effort: str | None = None
    knowledge: list[Document] = []
    flow: Flow | None = None
    language: str = "es"
    timezone: str = "UTC"

    @cached_property
    def sha256(self) -> str:
        # Leaving defaults out lets a field be added later without changing any hash.
        return hashlib.sha256(rfc8785.dumps(self.model_dump(exclude_defaults=True))).hexdigest()

    def fields(self) -> Json:
        """Every field, by its name in the API."""
        return self.model_dump()

    def replacing(self, fields: Json) -> Self:
        """`fields` may be in snake_case or camelCase."""
        return self.model_validate(self.fields() | {_API_NAMES.get(name, name): fields[name] for name in fields})

    def differences_from(self, other: "Content") -> Json:
        theirs = other.fields()
        return {name: value for name, value in self.fields().items() if not same_json(value, theirs[name])}


_API_NAMES = {name: to_camel(name) for name in Content.model_fields}


def same_json(one: Any, other: Any) -> bool:
    """Equal as JSON: keys in any order, 1 the same as 1.0, and true not the same as 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_json(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
