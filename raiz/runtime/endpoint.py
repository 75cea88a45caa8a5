"""The kind of target that asks a team's own deployment for each turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from json import JSONDecodeError
from typing import TypeVar

from pydantic import ValidationError
from yarl import URL

from raiz.common import json
from raiz.llm.calls import Allowance, Entry, ToolRequest, ToolSays, without_reasoning
from raiz.llm.errors import Failed, Failure, ProviderDown
from raiz.runtime import protocols
from raiz.runtime.content import Endpoint, Tool
from raiz.runtime.deployments import Deployments
from raiz.runtime.prompt import history_entries
from raiz.runtime.protocols import DeploymentReport
from raiz.runtime.reply import BadReply, Flaw, reply_from
from raiz.runtime.responder import MAX_TOOL_ROUNDS, arguments_of
from raiz.runtime.tools import BUILT_IN, ToolAnswer
from raiz.runtime.transcript import Said, ToolCall
from raiz.runtime.turn import Target, Turn

Read = TypeVar("Read")


@dataclass(frozen=True)
class DeployedAgent(Target):
    endpoint: Endpoint
    deployments: Deployments

    async def answer(self, turn: Turn, history: Sequence[Said], node_id: str | None) -> None:
        allowance = Allowance(self.deployments.turn_timeout)
        ask = {"raiz": self._raiz, "openai": self._openai, "n8n": self._n8n, "dify": self._dify}[self.endpoint.protocol]
        try:
            report = await ask(turn, history, allowance)
        finally:
            turn.latency_ms = round(allowance.spent * 1000)
        self.deployments.require_release(self.endpoint, report.release)
        for reported in report.tool_calls or []:
            turn.tool_calls.append(
                self.deployments.hidden({"arguments": {}} | reported.model_dump(exclude_unset=True, by_alias=True))
            )
        turn.escalated, turn.handed_off = bool(report.escalated), bool(report.handed_off)
        told = {"toolCalls": report.tool_calls, "escalated": report.escalated, "handedOff": report.handed_off}
        turn.unreported = tuple(name for name, value in told.items() if value is None)
        names = [*BUILT_IN, *(tool.name for tool in self.content.integration_skills)]
        turn.text = reply_from([self.deployments.hidden(without_reasoning(report.text))], names)

    def failure_for(self, outage: ProviderDown) -> Failed:
        return Failed(Failure.ENDPOINT_ERROR, f"{outage.code}: {outage.model}")

    async def _raiz(self, turn: Turn, history: Sequence[Said], allowance: Allowance) -> DeploymentReport:
        body = protocols.raiz_request(history, self.now, self.contact, self.tools.known_results)
        return await self._post(body, allowance, protocols.read_raiz)

    async def _n8n(self, turn: Turn, history: Sequence[Said], allowance: Allowance) -> DeploymentReport:
        return await self._post(protocols.n8n_request(history, self.contact), allowance, protocols.read_n8n)

    async def _dify(self, turn: Turn, history: Sequence[Said], allowance: Allowance) -> DeploymentReport:
        ours = self.contact.conversation_id
        theirs = self.deployments.sessions.get(ours, "")
        if not theirs and any(said.role == "agent" for said in history):
            # Another process took the last turn, as in the test chat. This user has had only one conversation.
            listing = URL("conversations").with_query(user=ours, limit=1)
            answer = await self.deployments.get(self.endpoint, self.contact, allowance, listing)
            theirs = self._read(answer, protocols.read_dify_conversation)
        body = protocols.dify_request(history, self.contact, theirs)
        report, named = await self._post(body, allowance, protocols.read_dify)
        self.deployments.sessions[ours] = named or theirs
        return report

    async def _openai(self, turn: Turn, history: Sequence[Said], allowance: Allowance) -> DeploymentReport:
        entries: list[Entry] = list(history_entries(history))
        written = []
        for tool_round in range(MAX_TOOL_ROUNDS + 1):
            body = protocols.openai_request(entries, self.contact)
            said, release = await self._post(body, allowance, protocols.read_openai)
            self.deployments.require_release(self.endpoint, release)
            if said.is_refusal:
                raise BadReply(Flaw.REFUSAL)
            if said.is_cut_off:
                raise Failed(Failure.ENDPOINT_ERROR, "the answer was cut off")
            written.append(without_reasoning(said.text).strip())
            if not said.tool_requests:
                # It may run tools of its own unseen. Listing tools in the content says that it hands them back.
                further_calls: list[protocols.ReportedCall] | None = [] if self.content.integration_skills else None
                return DeploymentReport(
                    text="\n\n".join(dict.fromkeys(filter(None, written))), tool_calls=further_calls
                )
            if tool_round < MAX_TOOL_ROUNDS:
                entries += [said, *[await self._run(turn, request, allowance) for request in said.tool_requests]]
        raise Failed(Failure.TOOL_LOOP)

    async def _run(self, turn: Turn, request: ToolRequest, allowance: Allowance) -> ToolSays:
        name, arguments = self.deployments.hidden([request.name, arguments_of(request)])
        call = ToolCall(name=name, arguments=arguments)
        turn.tool_calls.append(call)
        if isinstance(arguments, dict):
            tool = next((tool for tool in self.content.integration_skills if tool.name == name), Tool(name=name))
            answer = await self.tools.answer(tool, arguments, self.contact, allowance)
        else:
            answer = ToolAnswer({"error": "The arguments must be a JSON object."}, refused="invalid_arguments")
        answer.note_in(call)
        return ToolSays(request.id, json.as_text(answer.result))

    async def _post(self, body: json.Json, allowance: Allowance, read: Callable[[str], Read]) -> Read:
        return self._read(await self.deployments.post(self.endpoint, self.contact, allowance, body), read)

    def _read(self, answer: str, read: Callable[[str], Read]) -> Read:
        try:
            return read(answer)
        except protocols.StreamFailed as failure:
            cause, answer = "it reported an error", str(failure)
        except ValidationError as fault:
            first = fault.errors()[0]
            place = ".".join(map(str, first["loc"]))
            cause = f"{place}: {first['msg']}" if place else "it is not a JSON object"
        except JSONDecodeError:
            cause = "it is not JSON"
        except ValueError as fault:
            cause = str(fault)
        raise Failed(Failure.ENDPOINT_ERROR, f"{cause}: {self.deployments.quoted(answer)}")
