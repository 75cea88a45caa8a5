"""An evaluation's conversations and faults, laid over the flow that it evaluated."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from evals.checks.statistics import Interval, rate_interval
from evals.runs.evaluations.catalog import names_of
from evals.runs.evaluations.faults import Fault, faults_of
from evals.runs.evaluations.models import Evaluation, EvaluationResult
from evals.runs.evaluations.trail import Place, trail_of
from raiz.conversations.transcripts import outlines
from raiz.runtime.content import Flow
from raiz.runtime.transcript import Said

UNREAD = "scenario", "progress", "latencies", "agent_version_ids", "releases", "created_at", "finished_at"
SERIOUS_SHARE = 0.25
SERIOUS_COUNT = 2  # One conversation is an anecdote.


@dataclass(eq=False)
class Spot:
    """A node, a connection, a tool, a criterion or a check, with the conversations that passed through it."""

    key: str
    name: str
    place: Place
    faults: dict[str, list[Fault]] = field(default_factory=dict)  # By result. Empty where it went well here.

    @property
    def kind(self) -> str:
        return self.place[0]

    @property
    def subject(self) -> str:
        """A node's id, a tool's name, a criterion's key, or the node that a connection leaves."""
        return self.place[1]

    @property
    def target(self) -> str:
        return self.place[-1]

    @property
    def conversations(self) -> int:
        return len(self.faults)

    @property
    def flagged(self) -> int:
        return sum(map(bool, self.faults.values()))

    @property
    def flagged_interval(self) -> Interval | None:
        return rate_interval(self.flagged, self.conversations)

    @property
    def concern(self) -> float:
        """The share that is flagged at the very least, so that 9 of 10 comes before both 1 of 1 and 10 of 100."""
        return (self.flagged_interval or (0, 0))[0] if self.flagged else 0

    @property
    def state(self) -> str:
        if self.flagged >= max(SERIOUS_COUNT, SERIOUS_SHARE * self.conversations):
            return "failing"
        return "flagged" if self.flagged else "clear" if self.conversations else "unvisited"

    @property
    def findings(self) -> list[dict[str, object]]:
        counts = Counter((fault.key, fault.name) for faults in self.faults.values() for fault in faults)
        return [{"key": key, "name": name, "count": count} for (key, name), count in counts.most_common()]


class FailureMap:
    def __init__(self, evaluation: Evaluation) -> None:
        assert evaluation.stored
        content = evaluation.stored.content
        self.evaluation, self.flow = evaluation, content.flow or Flow()
        self._names = names_of(evaluation.config)
        self._nodes = {node.id: node for node in self.flow.nodes}
        labels = {node.id: node.label or node.id for node in self.flow.nodes}
        self.nodes = [Spot(f"node:{key}", label, ("node", key)) for key, label in labels.items()]
        self.edges = [
            Spot(f"edge:{index}", f"{labels[one.source]} → {labels[one.to]}", ("edge", one.source, one.to))
            for index, one in enumerate(self.flow.edges)
        ]
        self.criteria = [Spot(f"criterion:{key}", name, ("criterion", key)) for key, name in self._names.items()]
        self.conversations = self.flagged = self.without_steps = self.unplaced = self.unscored = 0
        self._faults: dict[Place, dict[str, list[Fault]]] = {}

        results = evaluation.finished_results
        said = outlines(results.values_list("conversation_id", flat=True))
        for result in results.defer(*UNREAD):
            self._add(result, said[result.conversation_id])

        called = (place[1] for place in self._faults if place[0] == "tool")
        tools = dict.fromkeys([*(tool.name for tool in content.integration_skills), *sorted(called)])
        self.tools = [Spot(f"tool:{name}", name, ("tool", name)) for name in tools]
        for spot in self.spots:
            spot.faults = self._faults.get(spot.place, {})

    @property
    def spots(self) -> list[Spot]:
        return [*self.nodes, *self.edges, *self.tools, *self.criteria]

    @property
    def has_steps(self) -> bool:
        return self.without_steps < self.conversations

    @cached_property
    def worst(self) -> Spot | None:
        """Where to look first: a step, or where steps are unknown, a criterion."""
        steps = [spot for spot in self.nodes if self.flow.step(spot.subject)]
        failing = [spot for spot in (steps if self.has_steps else self.criteria) if spot.state == "failing"]
        return max(failing, key=lambda spot: spot.concern, default=None)

    @property
    def first(self) -> Spot | None:
        """What to show before anything is chosen."""
        shown = self.nodes if self.has_steps else self.criteria
        return self.worst or max(shown, key=lambda spot: (spot.concern, spot.conversations), default=None)

    def _add(self, result: EvaluationResult, transcript: list[Said]) -> None:
        trail, faults = trail_of(transcript, self._nodes), faults_of(result, transcript, self._names)
        judged = {("criterion", one["key"]) for one in result.findings if one["status"] == "judged"}
        here: dict[Place, list[Fault]] = {place: [] for place in trail.visited | judged}
        for fault in faults:
            places = {place for message_id in fault.message_ids for place in trail.answering[message_id]}
            for place in places | (judged & {("criterion", fault.key)}):
                here[place].append(fault)
        for place, found in here.items():
            self._faults.setdefault(place, {})[result.id] = found
        on_nodes = [here[spot.place] for spot in self.nodes if spot.place in here]
        self.conversations += 1
        self.flagged += bool(faults)
        self.without_steps += not on_nodes
        self.unplaced += bool(faults) and not any(on_nodes)
        self.unscored += result.score is None and not faults
