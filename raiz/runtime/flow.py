"""What makes a flow valid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from raiz.runtime.content import Flow


class Fault(Enum):
    START_IS_NOT_A_STEP = auto()
    NO_INSTRUCTIONS = auto()
    NO_CONDITION = auto()
    LOOSE_CONNECTION = auto()
    LEAVES_AN_ENDING = auto()
    NO_WAY_OUT = auto()


class Problem(NamedTuple):
    node_id: str | None
    fault: Fault


def problems(flow: Flow | None) -> list[Problem]:
    return list(dict.fromkeys(_problems(flow))) if flow else []


def _problems(flow: Flow) -> Iterator[Problem]:
    nodes = {node.id: node for node in flow.nodes}
    if not flow.step(flow.start):
        yield Problem(flow.start if flow.start in nodes else None, Fault.START_IS_NOT_A_STEP)
    for edge in flow.edges:
        if edge.source not in nodes or edge.to not in nodes:
            yield Problem(next((end for end in (edge.source, edge.to) if end in nodes), None), Fault.LOOSE_CONNECTION)
        elif nodes[edge.source].type != "step":
            yield Problem(edge.source, Fault.LEAVES_AN_ENDING)
        elif not edge.condition.strip():
            yield Problem(edge.source, Fault.NO_CONDITION)
    can_end = _leading_to(flow, (node.id for node in flow.nodes if node.type != "step"))
    for node in flow.nodes:
        if node.type == "step" and not node.instructions.strip():
            yield Problem(node.id, Fault.NO_INSTRUCTIONS)
        if node.id not in can_end:
            yield Problem(node.id, Fault.NO_WAY_OUT)


def _leading_to(flow: Flow, targets: Iterable[str]) -> set[str]:
    sources = defaultdict(list)
    for edge in flow.edges:
        sources[edge.to].append(edge.source)
    reached, frontier = set(), list(targets)
    while frontier:
        if (node_id := frontier.pop()) not in reached:
            reached.add(node_id)
            frontier += sources[node_id]
    return reached
