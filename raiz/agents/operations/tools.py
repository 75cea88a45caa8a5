"""What an editor does besides saving: trying a tool or a test deployment, and adding many tools at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from asgiref.sync import async_to_sync
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from raiz.agents.operations.agents import lock_agent
from raiz.agents.operations.resources import KINDS, write_resources
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.common.ids import new_id
from raiz.common.json import Json
from raiz.llm.calls import Allowance, ToolSpec
from raiz.llm.errors import Failed
from raiz.runtime.content import Content, Endpoint, Tool
from raiz.runtime.endpoint import DeployedAgent
from raiz.runtime.tools import complaint_about
from raiz.runtime.transcript import Contact, Said
from raiz.runtime.turn import Turn
from raiz.workspaces.providers import explain
from raiz.workspaces.secrets import deployments_of, integrations_of

PATIENCE = 20


@dataclass(frozen=True)
class ToolTest:
    milliseconds: float
    result: Any = None
    failure: str = ""


@needs(Scope.WRITE_AGENTS)
def try_tool(actor: Actor, tool: Tool, arguments: Json) -> ToolTest:
    """Really calls the tool's address, as a simulation with the test contact, and returns what the agent would read."""
    allowance = Allowance(PATIENCE)
    if missing := [name for name in tool.parameters.get("required", []) if name not in arguments]:
        raise InvalidInput.of("arguments", _("Give a value for: %(names)s.") % {"names": ", ".join(missing)})
    try:
        if complaint := complaint_about(arguments, ToolSpec(tool.name, tool.description, tool.parameters)):
            message = _("These values do not fit the parameters. %(why)s") % {"why": complaint.partition(": ")[2]}
            raise InvalidInput.of("arguments", message)
        source, called = integrations_of(actor.workspace.id, simulating=True), {"in_simulation": "call"}
        answer = async_to_sync(source.answer)(
            tool.model_copy(update=called), arguments, Contact.for_tests("test"), allowance
        )
    except Failed as failure:
        return ToolTest(allowance.spent * 1000, failure=explain(failure.code, failure.detail))
    return ToolTest(allowance.spent * 1000, answer.result)


@needs(Scope.WRITE_AGENTS)
def try_endpoint(actor: Actor, endpoint: Endpoint, text: str) -> Turn:
    """Really sends one message to the deployment, in a new conversation. An outage comes back as a failed turn."""
    contact, tools = Contact.for_tests(new_id("cnv")), integrations_of(actor.workspace.id, simulating=True)
    content, deployments = Content(instructions="", endpoint=endpoint), deployments_of(actor.workspace.id)
    agent = DeployedAgent(content, timezone.now(), contact, tools, endpoint, deployments)
    return async_to_sync(agent.take_turn_within)(deployments.turn_timeout + PATIENCE, [Said("contact", text)])


@needs(Scope.WRITE_AGENTS)
def define_tools(actor: Actor, agent_id: str, definitions: Sequence[Tool]) -> None:
    """Add them to the draft. A tool of the same name takes the description and parameters, and keeps the rest."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        tools = {tool.name: tool for tool in agent.draft.content.integration_skills}
        for new in definitions:
            defined = {"description": new.description, "parameters": new.parameters}
            tools[new.name] = tools.get(new.name, new).model_copy(update=defined)
        write_resources(actor, agent, KINDS["tools"], list(tools.values()))


@needs(Scope.WRITE_AGENTS)
def list_secret_hosts(actor: Actor) -> dict[str, str]:
    """The name of each secret that a tool can cite, and the one host that it is sent to."""
    return dict(actor.workspace.secrets.order_by("name").values_list("name", "host"))
