"""Which nodes, connections and tools of the draft the kept cases reach."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from django.db.models import OuterRef, Q, Subquery

from evals.cases.inputs import CaseInput, inputs_of
from evals.cases.models import Case, CaseStatus, wording
from evals.checks.code import CodeCheck
from evals.runs.evaluations.trail import Place, trail_of
from evals.runs.replays.models import Replay, ReplayResult
from raiz.agents.models import Agent
from raiz.agents.operations.agents import find_agent
from raiz.common.access import Actor, Scope, needs
from raiz.runtime.content import Flow
from raiz.runtime.tools import GO_TO
from raiz.runtime.transcript import Said, ToolCall

READ_AT_ONCE = 200


@dataclass(frozen=True)
class PlaceReach:
    """A node, a connection or a tool, and how many kept cases reach it."""

    key: str
    name: str
    place: Place
    replayed: int  # In their latest attempt.
    stated: int  # By what they state, as they have no attempt yet.

    @property
    def is_reached(self) -> bool:
        return bool(self.replayed or self.stated)

    @property
    def subject(self) -> str:
        """A node's id, a tool's name, or the node that a connection leaves."""
        return self.place[1]

    @property
    def target(self) -> str:
        return self.place[-1]


@dataclass(frozen=True)
class FlowReach:
    cases: int
    replayed: int
    nodes: list[PlaceReach]
    edges: list[PlaceReach]
    tools: list[PlaceReach]

    @property
    def unreached(self) -> int:
        return sum(not one.is_reached for one in (*self.nodes, *self.edges, *self.tools))


@needs(Scope.READ_AGENTS, Scope.READ_CONVERSATIONS)
def get_reach(actor: Actor, agent_id: str) -> FlowReach:
    """For each node, connection and tool of the draft, the kept cases that reach it. Reaching is not passing.

    A case counts by what its latest attempt did. With no attempt as it now reads, it counts by what it states.
    """
    agent = find_agent(actor, agent_id)
    content = agent.draft.content
    flow = content.flow or Flow()
    labels = {node.id: node.label or node.id for node in flow.nodes}
    cases: Counter[bool] = Counter()
    counts: Counter[tuple[Place, bool]] = Counter()
    flow_in = cache(lambda run_id: Replay.objects.get(pk=run_id).content.flow or Flow())
    for case, given, attempt in _kept_cases(agent):
        said = _attempted(attempt, given, flow_in(attempt.run_id)) if attempt else _stated(case, given, flow)
        made = [replace(one, tool_calls=[call for call in one.tool_calls if "refused" not in call]) for one in said]
        visited = trail_of(made, {node.id: node for node in flow.nodes}).visited
        cases[attempt is not None] += 1
        counts.update((place, attempt is not None) for place in visited)

    def counted(key: str, name: str, *place: str) -> PlaceReach:
        return PlaceReach(key, name, place, counts[place, True], counts[place, False])

    return FlowReach(
        cases.total(),
        cases[True],
        [counted(f"node:{key}", label, "node", key) for key, label in labels.items()],
        [
            counted(f"edge:{index}", f"{labels[edge.source]} → {labels[edge.to]}", "edge", edge.source, edge.to)
            for index, edge in enumerate(flow.edges)
            if edge.source in labels and edge.to in labels  # A draft may have a loose connection.
        ],
        [counted(f"tool:{tool.name}", tool.name, "tool", tool.name) for tool in content.integration_skills],
    )


def _kept_cases(agent: Agent) -> Iterator[tuple[Case, CaseInput, ReplayResult | None]]:
    """Each with its latest attempt in which the agent replied, unless the case has been reworded since."""
    replied = ReplayResult.objects.filter(Q(reply__gt="") | Q(handed_off=True), case_id=OuterRef("pk"))
    latest = replied.exclude(finished_at=None).order_by("-finished_at").values("id")[:1]
    kept = iter(list(agent.cases.filter(status=CaseStatus.KEPT).annotate(result_id=Subquery(latest))))
    while cases := list(islice(kept, READ_AT_ONCE)):
        results = ReplayResult.objects.defer("attempts").in_bulk([case.result_id for case in cases if case.result_id])
        for case, given in zip(cases, inputs_of(cases), strict=True):
            result = results.get(case.result_id)
            if given:
                yield case, given, result if result and wording(result) == wording(case) else None


def _attempted(result: ReplayResult, given: CaseInput, flow: Flow) -> Sequence[Said]:
    """`flow` is the one that was replayed: the draft may since have come to start at a step that no attempt saw."""
    return result.messages or [_turn(given, flow, result.tool_calls)]


def _stated(case: Case, given: CaseInput, flow: Flow) -> Sequence[Said]:
    """The calls that its checks require. A stored reply that is itself the standard states what it did."""
    if given.original and case.is_standard:
        return [_turn(given, flow, given.original.tool_calls), *given.original.bubbles]
    required = (call for check in case.checks if "neverCalls" not in check for call in CodeCheck("", check).calls)
    return [_turn(given, flow, [ToolCall(name=one["name"], arguments=one.get("arguments", {})) for one in required])]


def _turn(given: CaseInput, flow: Flow, calls: Sequence[ToolCall]) -> Said:
    """Partway through a chat whose step is unknown, the agent may jump to any step, which follows no connection."""
    step = flow.step(given.node_id)
    is_lost = not step and (given.node_id is not None or any(said.role == "agent" for said in given.history))
    jumps = is_lost and any(call["name"] == GO_TO for call in calls)
    return Said("agent", "", calls, node_id=None if jumps else step.id if step else flow.start)
