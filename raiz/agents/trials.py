"""Trying a tool by hand, before any model calls it."""

from dataclasses import dataclass
from typing import Any

from asgiref.sync import async_to_sync
from django.utils.translation import gettext as _

from raiz.agents.content_input import ToolInput
from raiz.common.access import Actor, Scope, needs
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.llm.calls import Allowance, ToolSpec
from raiz.llm.errors import Failed
from raiz.runtime.content import Tool
from raiz.runtime.tools import complaint_about
from raiz.runtime.transcript import Contact
from raiz.web.serializers import validated
from raiz.workspaces.providers import explain
from raiz.workspaces.secrets import integrations_of

PATIENCE = 20


@dataclass(frozen=True)
class Trial:
    milliseconds: float
    result: Any = None
    failure: str = ""


@needs(Scope.WRITE_AGENTS)
def try_tool(actor: Actor, data: object, arguments: Json) -> Trial:
    """Really calls the tool's address, marked as a simulation, and returns what the agent would read."""
    tool = Tool.model_validate(validated(ToolInput, data) | {"in_simulation": "call"})
    allowance = Allowance(PATIENCE)
    if missing := [name for name in tool.parameters.get("required", []) if name not in arguments]:
        raise InvalidInput.of("arguments", _("Give a value for: %(names)s.") % {"names": ", ".join(missing)})
    try:
        if complaint := complaint_about(arguments, ToolSpec(tool.name, tool.description, tool.parameters)):
            raise InvalidInput.of(
                "arguments", _("These values do not fit the parameters. %(why)s") % {"why": complaint}
            )
        source = integrations_of(actor.workspace.id, simulating=True)
        answer = async_to_sync(source.answer)(tool, arguments, Contact.for_tests("test"), allowance)
    except Failed as failure:
        return Trial(allowance.spent * 1000, failure=explain(failure.code, failure.detail))
    return Trial(allowance.spent * 1000, answer.result)
