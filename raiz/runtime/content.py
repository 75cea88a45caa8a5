"""All that an agent's model reads. Released defaults never change: every stored hash depends on them.

This is the only schema of content: the API's fields are derived from it. A `Rule` binds only what is sent, so stored
content that breaks a newer rule still opens.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import rfc8785
from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

from raiz.common.json import Json

MAX_INSTRUCTIONS = 100_000
MAX_DOCUMENT = 1_000_000
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
REASONING_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh")


@dataclass(frozen=True)
class Rule:
    """What a client may send in a field."""

    most: int = 0  # Characters in a text, or items in a list.
    choices: Sequence[str] = ()
    blank: bool = False
    one_line: bool = False
    required: bool = False  # Even though it has a default.

    @classmethod
    def of(cls, field: FieldInfo) -> Self:
        return next((rule for rule in field.metadata if isinstance(rule, cls)), cls())


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True
    )


class Skill(Part):
    name: Annotated[str, Rule(200)]
    description: Annotated[str, Rule(2000, blank=True)] = ""
    instructions: Annotated[str, Rule(MAX_INSTRUCTIONS, blank=True)] = ""


class HttpRequest(Part):
    method: Annotated[str, Rule(choices=METHODS)] = "GET"
    url: Annotated[str, Rule(2000, one_line=True)]
    headers: Annotated[dict[str, str], Rule(8000, one_line=True)] = {}
    body: Json = Field({}, exclude_if=lambda body: not body)  # Fields that the team sets, and the model cannot.

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")


class Tool(Part):
    name: Annotated[str, Rule(64)]
    description: Annotated[str, Rule(5000, blank=True)] = ""
    parameters: Json = {"type": "object", "properties": {}}
    request: HttpRequest | None = None
    sample_result: Any = None
    in_simulation: Literal["call", "sample"] = "call"

    @property
    def changes_data(self) -> bool:
        return self.request is not None and self.request.method != "GET"

    @model_serializer(mode="wrap")
    def _without_unstated_choice(self, dump: SerializerFunctionWrapHandler) -> Json:
        """Handed back, a GET's default would pass for a choice once a client changed the method."""
        fields: Json = dump(self)
        if self.in_simulation == "call" and not self.changes_data:
            fields.pop("inSimulation", None)
        return fields


class Endpoint(Part):
    """A team's own test deployment, which takes the turns in place of a model."""

    protocol: Annotated[Literal["raiz", "openai", "n8n", "dify"], Rule(required=True)] = "raiz"
    url: Annotated[str, Rule(2000, one_line=True)]
    release: Annotated[str | None, Rule(100, one_line=True)] = None  # The team's label for what is deployed.
    headers: Annotated[dict[str, str], Rule(8000, one_line=True)] = {}
    body: Json = Field({}, exclude_if=lambda body: not body)  # Set over the protocol's, such as `model` or `inputs`.

    @property
    def request(self) -> HttpRequest:
        return HttpRequest(method="POST", url=self.url, headers=self.headers, body=self.body)

    @property
    def keeps_memory(self) -> bool:
        """It is sent only the newest message, so it knows no history but what it was there for."""
        return self.protocol in ("n8n", "dify")

    @property
    def runs_its_tools(self) -> bool:
        """It never hands a call back, so no tool's address, sample or world answers one."""
        return self.protocol != "openai"

    @property
    def never_reports(self) -> tuple[str, ...]:
        """What its protocol has no place for."""
        flags = ("handedOff", "escalated")
        return {"raiz": (), "openai": flags}.get(self.protocol, ("toolCalls", *flags))


class Document(Part):
    title: Annotated[str, Rule(200)]
    text: Annotated[str, Rule(MAX_DOCUMENT, blank=True)]


class Node(Part):
    id: Annotated[str, Rule(64)]
    type: Annotated[Literal["step", "end", "handoff"], Rule(required=True)] = "step"
    label: Annotated[str, Rule(200, blank=True)] = ""
    instructions: Annotated[str, Rule(MAX_INSTRUCTIONS, blank=True)] = ""  # Of a step.
    outcome: Literal["resolved", "abandoned", "handoff", "error", "unknown"] = "resolved"  # Of an `end` node.


class Edge(Part):
    source: Annotated[str, Rule(64)] = Field(alias="from")
    to: Annotated[str, Rule(64)]
    condition: Annotated[str, Rule(2000, blank=True)] = ""


class Flow(Part):
    start: Annotated[str, Rule(64, blank=True)] = ""
    nodes: Annotated[list[Node], Rule(500)] = []
    edges: Annotated[list[Edge], Rule(2000)] = []

    def node(self, node_id: str | None) -> Node | None:
        return next((node for node in self.nodes if node.id == node_id), None)

    def step(self, node_id: str | None) -> Node | None:
        node = self.node(node_id)
        return node if node and node.type == "step" else None


class Content(Part):
    instructions: Annotated[str, Rule(MAX_INSTRUCTIONS)]
    skills: Annotated[list[Skill], Rule(100)] = []
    integration_skills: Annotated[list[Tool], Rule(100)] = []
    model: Annotated[str, Rule(200, one_line=True)] = "arbolito/balanced"
    reasoning_effort: Annotated[str | None, Rule(choices=REASONING_EFFORTS)] = None
    knowledge: Annotated[list[Document], Rule(500)] = []
    flow: Flow | None = None
    language: Annotated[str, Rule(20)] = "es"
    timezone: Annotated[str, Rule(64)] = "UTC"
    endpoint: Endpoint | None = None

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
