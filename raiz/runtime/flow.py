"""What makes a flow valid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from raiz.runtime.content import Flow


class FlowFault(Enum):
    START_IS_NOT_A_STEP = auto()
    NO_INSTRUCTIONS = auto()
    NO_CONDITION = auto()
    LOOSE_CONNECTION = auto()
    LEAVES_AN_ENDING = auto()
    NO_WAY_OUT = auto()


class Problem(NamedTuple):
    node_id: str | None
    fault: FlowFault


def problems(flow: Flow | None) -> list[Problem]:
    return list(dict.fromkeys(_problems(flow))) if flow else []


def unreachable_steps(flow: Flow | None) -> list[str]:
    """These don't make a flow invalid: the agent only never gets to them."""
    if not (flow and flow.step(flow.start)):
        return []
    reached = _reached([flow.start], ((edge.source, edge.to) for edge in flow.edges))
    return [node.id for node in flow.nodes if node.type == "step" and node.id not in reached]


def _problems(flow: Flow) -> Iterator[Problem]:
    nodes = {node.id: node for node in flow.nodes}
    if not flow.step(flow.start):
        yield Problem(flow.start if flow.start in nodes else None, FlowFault.START_IS_NOT_A_STEP)
    for edge in flow.edges:
        if edge.source not in nodes or edge.to not in nodes:
            yield Problem(
                next((end for end in (edge.source, edge.to) if end in nodes), None), FlowFault.LOOSE_CONNECTION
            )
        elif nodes[edge.source].type != "step":
            yield Problem(edge.source, FlowFault.LEAVES_AN_ENDING)
        elif not edge.condition.strip():
            yield Problem(edge.source, FlowFault.NO_CONDITION)
    endings = (node.id for node in flow.nodes if node.type != "step")
    can_end = _reached(endings, ((edge.to, edge.source) for edge in flow.edges))
    for node in flow.nodes:
        if node.type == "step" and not node.instructions.strip():
            yield Problem(node.id, FlowFault.NO_INSTRUCTIONS)
        if node.id not in can_end:
            yield Problem(node.id, FlowFault.NO_WAY_OUT)


def _reached(starts: Iterable[str], links: Iterable[tuple[str, str]]) -> set[str]:
    following = defaultdict(list)
    for one, other in links:
        following[one].append(other)
    reached, frontier = set(), list(starts)
    while frontier:
        if (node_id := frontier.pop()) not in reached:
            reached.add(node_id)
            frontier += following[node_id]
    return reached
