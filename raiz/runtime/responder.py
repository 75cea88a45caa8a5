"""Raíz's own kind of target: a model that reads the content, calls tools, and follows the flow."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from raiz.common import json
from raiz.llm.calls import Allowance, Call, Entry, ModelSays, ToolRequest, ToolSays, ToolSpec
from raiz.llm.client import Models
from raiz.llm.errors import Failed, Failure
from raiz.runtime import knowledge
from raiz.runtime.prompt import history_entries, situation, system_prompt, tool_request
from raiz.runtime.reply import BadReply, Flaw, reply_from
from raiz.runtime.tools import ESCALATE, GO_TO, SEARCH, TRANSFER, ToolAnswer, complaint_about, offered_tools
from raiz.runtime.transcript import Said, ToolCall
from raiz.runtime.turn import Target, Turn

MAX_TOOL_ROUNDS = 12


@dataclass(frozen=True)
class Responder(Target):
    models: Models
    model: str

    async def answer(self, turn: Turn, history: Sequence[Said], node_id: str | None) -> None:
        thinking = _Thinking(self, turn, history, node_id)
        try:
            turn.text = await thinking.until_reply()
        finally:
            turn.latency_ms = round(thinking.allowance.spent * 1000)


class _Thinking:
    def __init__(self, agent: Responder, turn: Turn, history: Sequence[Said], node_id: str | None) -> None:
        self.agent, self.content, self.turn = agent, agent.content, turn
        self.entries: list[Entry] = list(history_entries(history))
        self.allowance = Allowance(agent.models.turn_timeout_for(agent.model))
        flow = self.content.flow
        # `step` stays on the last step when the turn moves to an ending, and guides the last message.
        self.step = turn.start = turn.node = (flow.step(node_id) or flow.step(flow.start)) if flow else None
        # Partway through a conversation whose step is unknown or gone, the agent must find its own place.
        under_way = node_id is not None or any(said.role == "agent" for said in history)
        self.may_go_anywhere = bool(flow and not flow.step(node_id) and under_way)
        self.written: list[str] = []
        self.flaw: Flaw | None = None  # Of the one answer in a turn that may be asked for again.

    async def until_reply(self) -> str:
        for tool_round in range(MAX_TOOL_ROUNDS + 1):
            said, reply = await self.ask()
            if not said.tool_requests:
                return reply
            if tool_round < MAX_TOOL_ROUNDS:
                await self.answer_all(said)
        raise Failed(Failure.TOOL_LOOP)

    async def ask(self) -> tuple[ModelSays, str]:
        """The model's next answer, and the reply so far. An answer that can't be sent is dropped with its calls."""
        tools = offered_tools(self.content, self.exits())
        call = Call(
            self.agent.model,
            system_prompt(self.content),
            [*self.entries],
            tools,
            reasoning_effort=self.content.reasoning_effort,
            situation=situation(self.step, self.turn.ending, self.flaw, self.agent.now, self.content.timezone),
        )
        said = await self.agent.models.complete(call, self.allowance)
        try:
            if said.is_refusal:
                raise BadReply(Flaw.REFUSAL)
            reply = reply_from([*self.written, said.text], {GO_TO, *(tool.name for tool in tools)})
        except BadReply as bad:
            if self.flaw:
                raise
            self.flaw = bad.flaw
            return await self.ask()
        if said.is_cut_off:
            raise Failed(Failure.MODEL_ERROR, "the model's answer was cut off")
        self.written.append(said.text)
        return said, reply

    async def answer_all(self, said: ModelSays) -> None:
        requests, results = [], []
        for request in said.tool_requests:
            call = ToolCall(name=request.name, arguments=arguments_of(request))
            self.turn.tool_calls.append(call)
            answer = await self.answer(call["name"], call["arguments"])
            answer.note_in(call)
            request_id = request.id or f"call_new_{len(self.turn.tool_calls)}"
            requests.append(tool_request(request_id, call["name"], call["arguments"]))
            results.append(ToolSays(request_id, json.as_text(answer.result)))
        self.entries += [replace(said, tool_requests=requests), *results]

    async def answer(self, name: str, arguments: Any) -> ToolAnswer:
        # Offered anew for each call: an earlier one in the same round may have moved the turn.
        offered: dict[str, ToolSpec] = {tool.name: tool for tool in offered_tools(self.content, self.exits())}
        if name not in offered:
            error = f"There is no tool {name} now. The tools are: {', '.join(offered)}."
            return ToolAnswer({"error": error}, refused="unknown_tool")
        if complaint := complaint_about(arguments, offered[name]):
            return ToolAnswer({"error": complaint}, refused="invalid_arguments")
        if tool := next((tool for tool in self.content.integration_skills if tool.name == name), None):
            return await self.agent.tools.answer(tool, arguments, self.agent.contact, self.allowance)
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
            return "A person will take over. Write one last message, unless you already have."
        assert name == GO_TO and self.content.flow
        self.turn.node = node = self.content.flow.node(arguments["node"])
        self.step = self.content.flow.step(arguments["node"]) or self.step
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


def arguments_of(request: ToolRequest) -> Any:
    try:
        return json.loads(request.arguments or "{}")
    except ValueError:
        return json.storable(request.arguments)
