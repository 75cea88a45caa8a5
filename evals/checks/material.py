"""Conversations and agents as the JSON that judges and writers are given."""

from collections.abc import Collection

from raiz.common.json import Json, dumps
from raiz.runtime.content import Content
from raiz.runtime.transcript import Said

DATA_HEADING = "\n\n# Data\n"


def with_data(instructions: str, data: Json) -> str:
    """A system message that ends in what users wrote: one line of JSON, which no text can break out of."""
    return f"{instructions}{DATA_HEADING}{dumps(data)}"


def describe_message(said: Said) -> Json:
    described: Json = {"from": said.role}
    if said.tool_calls:
        described["toolCalls"] = list(said.tool_calls)
    elif "toolCalls" in said.unreported:
        described["toolCalls"] = "unknown: this agent may have called tools, and does not report them"
    if said.undelivered and not said.failed:
        return described | {"notDelivered": True}
    return described | ({"failedToReply": True} if said.failed else {"text": said.text})


def describe_agent(content: Content, visited: Collection[str] = ()) -> Json:
    described: Json = {
        "instructions": content.instructions,
        "skills": [skill.model_dump(exclude_defaults=True) for skill in content.skills],
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in content.integration_skills
        ],
        "searchableDocuments": [document.title for document in content.knowledge],
    }
    if flow := content.flow:
        described["visitedSteps"] = [
            node.model_dump(exclude_defaults=True, exclude=None if node.type == "step" else {"instructions"})
            | {"leadsTo": [{edge.to: edge.condition} for edge in flow.edges if edge.source == node.id]}
            for node in flow.nodes
            if node.id in visited
        ]
    return without_empty(described)


def without_empty(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}
