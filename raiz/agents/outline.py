"""Content as a person reads it: titled parts, each with labelled texts, and what differs between two."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from django.utils.translation import gettext as _

from raiz.agents import labels
from raiz.runtime.content import Content, Document, Endpoint, Flow, Skill, Tool


@dataclass(frozen=True)
class OutlinePart:
    key: tuple[object, ...]  # The same in two contents, for the same part.
    icon: str
    kind: str  # Empty for a field of the agent itself.
    title: str
    texts: dict[str, str]


class ChangedText(NamedTuple):
    label: str
    before: str
    after: str


@dataclass(frozen=True)
class PartDifference:
    change: Literal["added", "removed", "changed"]
    part: OutlinePart
    texts: list[ChangedText]


def outline(content: Content) -> list[OutlinePart]:
    """Parts that share a name, such as two documents with one title, are told apart by their order."""
    seen: Counter[object] = Counter()
    parts = []
    for part in _parts(content):
        parts.append(replace(part, key=(*part.key, seen[part.key])))
        seen[part.key] += 1
    return parts


def differences(before: Content, after: Content) -> list[PartDifference]:
    """Empty only when the two contents have the same hash."""
    if before.sha256 == after.sha256:
        return []
    old, new = ({part.key: part for part in outline(content)} for content in (before, after))
    found = [
        PartDifference("changed" if key in old else "added", part, _changed_texts(old.get(key), part))
        for key, part in new.items()
        if key not in old or _changed_texts(old[key], part)
    ]
    found += [
        PartDifference("removed", part, _changed_texts(part, None)) for key, part in old.items() if key not in new
    ]
    rest = OutlinePart(("rest",), "arrow-up-down", "", _("The order of its parts, or a detail that is not shown"), {})
    return found or [PartDifference("changed", rest, [])]


def resource_part(resource: Skill | Tool | Document) -> OutlinePart:
    match resource:
        case Skill():
            texts = {_("When to use it"): resource.description, _("Instructions"): resource.instructions}
            return OutlinePart(("skill", resource.name), "sparkles", _("Skill"), resource.name, texts)
        case Tool():
            return OutlinePart(("tool", resource.name), "wrench", _("Tool"), resource.name, _tool_texts(resource))
        case Document():
            return OutlinePart(
                ("document", resource.title), "file-text", _("Document"), resource.title, {"": resource.text}
            )


def _changed_texts(old: OutlinePart | None, new: OutlinePart | None) -> list[ChangedText]:
    before, after = (part.texts if part else {} for part in (old, new))
    texts = (ChangedText(label, before.get(label, ""), after.get(label, "")) for label in before | after)
    return [text for text in texts if text.before != text.after]


def _parts(content: Content) -> Iterator[OutlinePart]:
    yield OutlinePart(("instructions",), "scroll-text", "", _("Instructions"), {"": content.instructions})
    effort = labels.EFFORTS.get(content.reasoning_effort or "", content.reasoning_effort)
    general = {
        _("Model"): content.model,
        _("Reasoning effort"): str(effort),
        _("Language"): content.language,
        _("Time zone"): content.timezone,
    }
    if endpoint := content.endpoint:
        del general[_("Model")], general[_("Reasoning effort")]
        yield OutlinePart(("endpoint",), "server", "", _("Test deployment"), _endpoint_texts(endpoint))
    yield OutlinePart(("general",), "cpu", "", _("Language") if endpoint else _("Model and language"), general)
    if content.flow:
        yield from _flow_parts(content.flow)
    for resources in (content.skills, content.integration_skills, content.knowledge):
        yield from map(resource_part, resources)


def _flow_parts(flow: Flow) -> Iterator[OutlinePart]:
    names = {node.id: node.label or node.id for node in flow.nodes}
    yield OutlinePart(("flow",), "workflow", "", _("Flow"), {_("Starts at"): names.get(flow.start, flow.start)})
    for node in flow.nodes:
        kind = str(labels.NODE_TYPES[node.type])
        texts = {
            _("Name"): node.label,
            _("Type"): kind,
            _("Instructions"): node.instructions,
            _("Closes as"): str(labels.OUTCOMES[node.outcome]) if node.type == "end" else "",
        }
        yield OutlinePart(("node", node.id), labels.NODE_ICONS[node.type], kind, names[node.id], texts)
    for edge in flow.edges:
        title = f"{names.get(edge.source, edge.source)} → {names.get(edge.to, edge.to)}"
        yield OutlinePart(
            ("edge", edge.source, edge.to), "spline", _("Connection"), title, {_("Condition"): edge.condition}
        )


def _endpoint_texts(endpoint: Endpoint) -> dict[str, str]:
    return {
        _("It runs in"): str(labels.PROTOCOLS[endpoint.protocol]),
        _("Address"): endpoint.url,
        _("Release"): endpoint.release or "",
        _("Headers"): "\n".join(f"{name}: {text}" for name, text in sorted(endpoint.headers.items())),
        _("Fixed fields"): _as_json(endpoint.body or None),
    }


def _tool_texts(tool: Tool) -> dict[str, str]:
    request = tool.request
    return {
        _("What it does"): tool.description,
        _("Address"): f"{request.method} {request.url}" if request else "",
        _("Headers"): "\n".join(f"{name}: {text}" for name, text in sorted(request.headers.items())) if request else "",
        _("Fixed fields"): _as_json(request.body) if request and request.body else "",
        _("Parameters"): _as_json(tool.parameters),
        _("Sample result"): _as_json(tool.sample_result),
        _("In simulations"): str(labels.IN_SIMULATION[tool.in_simulation]),
    }


def _as_json(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, indent=2, sort_keys=True)
