"""Where in a flow each message of a conversation was written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from raiz.runtime.content import Node
from raiz.runtime.tools import GO_TO
from raiz.runtime.transcript import Said, ToolCall

Place = tuple[str, ...]  # ("node", id), ("edge", from, to), ("tool", name) or ("criterion", key)


@dataclass
class Trail:
    visited: set[Place] = field(default_factory=set)
    # For each of the agent's messages, the places that answer for it.
    answering: dict[str, set[Place]] = field(default_factory=dict)


def trail_of(transcript: Sequence[Said], nodes: dict[str, Node]) -> Trail:
    trail, here = Trail(), None
    for said in transcript:
        if said.role != "agent":
            continue
        path: list[str] = [here] if here else []
        began = len(path) if said.node_id not in (None, here) else 0
        answering: set[Place] = set()
        for node_id, tool in _acts(said):
            if node_id and node_id not in path[-1:]:
                path.append(node_id)
            if tool:
                answering |= {("tool", tool), *(("node", one) for one in path[-1:])}
        # A step that the turn only left wrote nothing. An ending shares its reply with the step that chose it.
        steps = [one for one in path[began:] if one in nodes and nodes[one].type == "step"]
        writers = path[-1:] + (steps[-1:] if path and path[-1] in nodes else [])
        answering |= {("node", one) for one in writers} | {("edge", *move) for move in pairwise(path)}
        trail.answering[said.id] = answering
        trail.visited |= answering | {("node", one) for one in path}
        here = path[-1] if path else None
    return trail


def replies_shown_by(evidence: Sequence[str], transcript: Sequence[Said]) -> list[str]:
    """The agent's messages among the evidence. With none, the one that answered it, or else came last before it."""
    roles = {said.id: said.role for said in transcript}
    cited = [message_id for message_id in evidence if message_id in roles]
    if not cited or any(roles[message_id] == "agent" for message_id in cited):
        return [message_id for message_id in cited if roles[message_id] == "agent"]
    at = list(roles).index(cited[0])
    return [said.id for said in [*transcript[at:], *reversed(transcript[:at])] if said.role == "agent"][:1]


def _acts(said: Said) -> Iterator[tuple[str | None, str | None]]:
    """In order, each node that the turn was at, and each tool that it called."""
    yield said.node_id, None
    for call in said.tool_calls:
        if call["name"] != GO_TO:
            yield None, call["name"]
        elif _was_allowed(call, said) and isinstance(call["arguments"], dict):
            yield str(call["arguments"].get("node") or ""), None
    yield said.end_node_id, None


def _was_allowed(move: ToolCall, said: Said) -> bool:
    if "result" not in move:  # An import may not have it. Where the turn ended is then the better witness.
        return said.end_node_id is None
    return not (isinstance(move["result"], dict) and "error" in move["result"])
