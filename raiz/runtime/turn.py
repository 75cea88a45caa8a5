"""One turn of an agent. Production, the test chat, simulations and replays differ only in `now` and `tools`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from raiz.common import json
from raiz.llm.calls import Allowance, Call, Entry, ModelSays, ToolRequest, ToolSays, ToolSpec
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure, ProviderDown
from raiz.runtime import knowledge
from raiz.runtime.content import Content, Node
from raiz.runtime.prompt import history_entries, system_prompt, tool_request
from raiz.runtime.tools import ESCALATE, GO_TO, SEARCH, TRANSFER, ToolAnswer, ToolSource, complaint_about, offered_tools
from raiz.runtime.transcript import Said, ToolCall, current_node

MAX_TOOL_ROUNDS = 12


@dataclass
class Turn:
    """What the agent did. A failed turn keeps the calls that it had made."""

    start: Node | None = None
    node: Node | None = None
    text: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    escalated: bool = False
    handed_off: bool = False
    latency_ms: int = 0
    failure: Failed | None = None

    @property
    def ending(self) -> Node | None:
        return self.node if self.node and self.node.type != "step" else None

    def as_message(self, sent_at: datetime) -> Said:
        return Said(
            "agent",
            self.text,
            self.tool_calls,
            sent_at=sent_at,
            latency_ms=self.latency_ms,
            node_id=self.start.id if self.start else None,
            end_node_id=self.node.id if self.node else None,
            failed=self.failure is not None,
        )


@dataclass(frozen=True)
class Responder:
    content: Content
    model: str  # What the content's alias meant.
    models: Models
    tools: ToolSource

    async def take_turn(
        self, history: Sequence[Said], *, now: datetime | None, node_id: str | None, may_be_silent: bool = False
    ) -> Turn:
        """Reply to the history. Only ProviderDown is raised, for a run to stop on; any other failure is in the turn."""
        return await _Thinking(self, history, now, node_id).finish(may_be_silent)

    async def take_turn_within(self, seconds: float, history: Sequence[Said], now: datetime) -> Turn:
        """For someone who is waiting: even an outage, or a wait for the provider, ends as a failed turn."""
        thinking = _Thinking(self, history, now, current_node(history))
        try:
            async with asyncio.timeout(seconds):
                await thinking.finish(may_be_silent=False)
        except ProviderDown as outage:
            thinking.turn.failure = Failed(Failure.MODEL_ERROR, outage.code)
        except TimeoutError:
            thinking.turn.failure = Failed(Failure.TIMEOUT)
        return thinking.turn


class _Thinking:
    def __init__(self, agent: Responder, history: Sequence[Said], now: datetime | None, node_id: str | None) -> None:
        self.agent, self.content, self.now = agent, agent.content, now
        self.entries: list[Entry] = list(history_entries(history))
        self.allowance = Allowance(agent.models.turn_timeout)
        flow = self.content.flow
        start = (flow.step(node_id) or flow.step(flow.start)) if flow else None
        self.turn = Turn(start, start)
        # Partway through a conversation whose step is unknown or gone, the agent must find its own place.
        under_way = node_id is not None or any(said.role == "agent" for said in history)
        self.may_go_anywhere = bool(flow and not flow.step(node_id) and under_way)

    async def finish(self, may_be_silent: bool) -> Turn:
        turn = self.turn
        try:
            await self.until_reply()
            if not (turn.text or turn.handed_off or may_be_silent):
                raise Failed(Failure.MODEL_ERROR, "the model wrote an empty reply")
        except Failed as failure:
            turn.failure = failure
        turn.latency_ms = round(self.allowance.spent * 1000)
        return turn

    async def until_reply(self) -> None:
        for tool_round in range(MAX_TOOL_ROUNDS + 1):
            tools = offered_tools(self.content, self.exits())
            system = system_prompt(self.content, self.turn.node, self.now)
            call = Call(self.agent.model, system, [*self.entries], tools, None, self.content.reasoning_effort)
            said = await self.agent.models.complete(call, self.allowance)
            if said.is_cut_off:
                raise Failed(Failure.MODEL_ERROR, "the model's answer was cut off")
            if not said.tool_requests:
                self.turn.text = said.text.strip()
                return
            if tool_round < MAX_TOOL_ROUNDS:
                await self.answer_all(said)
        raise Failed(Failure.TOOL_LOOP)

    async def answer_all(self, said: ModelSays) -> None:
        requests, results = [], []
        for request in said.tool_requests:
            call = ToolCall(name=request.name, arguments=_arguments(request))
            self.turn.tool_calls.append(call)
            answer = await self.answer(call["name"], call["arguments"])
            call["result"] = answer.result
            if answer.match:
                call["match"] = answer.match
            request_id = request.id or f"call_new_{len(self.turn.tool_calls)}"
            requests.append(tool_request(request_id, call["name"], call["arguments"]))
            results.append(ToolSays(request_id, json.as_text(answer.result)))
        self.entries += [replace(said, tool_requests=requests), *results]

    async def answer(self, name: str, arguments: Any) -> ToolAnswer:
        # Offered anew for each call: an earlier one in the same round may have moved the turn.
        offered: dict[str, ToolSpec] = {tool.name: tool for tool in offered_tools(self.content, self.exits())}
        if name not in offered:
            return ToolAnswer({"error": f"There is no tool {name} now. The tools are: {', '.join(offered)}."})
        if complaint := complaint_about(arguments, offered[name]):
            return ToolAnswer({"error": complaint})
        if tool := next((tool for tool in self.content.integration_skills if tool.name == name), None):
            return await self.agent.tools.answer(tool, arguments, self.allowance)
        if name == SEARCH:
            documents, language = self.content.knowledge, self.content.language
            passages = await asyncio.to_thread(knowledge.search, documents, language, arguments["query"])
            return ToolAnswer({"passages": passages})
        return ToolAnswer({"status": self.act(name, arguments)})

    def act(self, name: str, arguments: json.Json) -> str:
        if name == ESCALATE:
            self.turn.escalated = True
            return "The team was notified. Go on with the conversation."
        if name == TRANSFER:
            self.turn.handed_off = True
            return "A person will take over. Write one last message."
        assert name == GO_TO and self.content.flow
        self.turn.node = node = self.content.flow.node(arguments["node"])
        self.turn.handed_off |= bool(node and node.type == "handoff")
        self.may_go_anywhere = False
        return "Moved. Follow the current step."

    def exits(self) -> dict[str, str]:
        flow, node = self.content.flow, self.turn.node
        if not (flow and node and node.type == "step"):
            return {}
        conditions: dict[str, list[str]] = {}
        if self.may_go_anywhere:
            steps = (other for other in flow.nodes if other.type == "step" and other is not node)
            conditions = {step.id: [f"the conversation has reached «{step.label or step.id}»"] for step in steps}
        for edge in flow.edges:
            if edge.source == node.id or (self.may_go_anywhere and edge.to in conditions):
                conditions.setdefault(edge.to, []).append(edge.condition)
        return {node_id: "; or ".join(ways) for node_id, ways in conditions.items()}


def _arguments(request: ToolRequest) -> Any:
    try:
        return json.loads(request.arguments or "{}")
    except ValueError:
        return json.storable(request.arguments)
