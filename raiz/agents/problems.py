"""What is wrong with some content, in words for its editor.

A flow that is not valid blocks everything. The other problems are warnings: released content may have them, and runs.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from raiz.agents.models import Agent
from raiz.common.errors import DomainError
from raiz.common.json import Json
from raiz.runtime.content import Content, HttpRequest, Tool
from raiz.runtime.flow import FlowFault, problems, unreachable_steps
from raiz.runtime.http_template import cited_secrets, unknown_placeholders, url_arguments

MESSAGES = {
    FlowFault.START_IS_NOT_A_STEP: gettext_lazy("The flow must start at a step. Choose one as the start."),
    FlowFault.NO_INSTRUCTIONS: gettext_lazy("Write this step's instructions."),
    FlowFault.NO_CONDITION: gettext_lazy("A connection from this step has no condition. Say when to follow it."),
    FlowFault.LOOSE_CONNECTION: gettext_lazy("A connection names a node that does not exist. Remove it."),
    FlowFault.LEAVES_AN_ENDING: gettext_lazy("Nothing can follow an ending. Remove the connection that leaves it."),
    FlowFault.NO_WAY_OUT: gettext_lazy("No path from this step reaches an ending or a hand-over. Connect it to one."),
}
NO_RELEASE = gettext_lazy(
    "The test deployment has no release label, so no run can say which release it proved. Give it one to pass the gate."
)
NEVER_LIVE = gettext_lazy("This agent runs elsewhere. Raíz tests it, and never answers real contacts through it.")


class FlowInvalid(DomainError):
    code = "FLOW_INVALID"


class ToolHasNoAddress(DomainError):
    code = "TOOL_HAS_NO_ADDRESS"


class RunsElsewhere(DomainError):
    code = "AGENT_RUNS_ELSEWHERE"


@dataclass(frozen=True)
class DraftProblem:
    message: str
    node_id: str | None = None
    tool: str | None = None
    blocks_publishing: bool = False


def flow_problems(content: Content) -> list[Json]:
    return [{"nodeId": node_id, "message": str(MESSAGES[fault])} for node_id, fault in problems(content.flow)]


def require_valid_flow(content: Content) -> None:
    if found := flow_problems(content):
        message = _("The flow has problems. Mend them first. %(first)s") % {"first": found[0]["message"]}
        raise FlowInvalid(message, problems=found)


def require_own_runtime(content: Content) -> None:
    """For content that would answer a live contact."""
    if content.endpoint:
        raise RunsElsewhere(NEVER_LIVE)


def require_fit_for_a_number(content: Content) -> None:
    """On a number, every call to a tool with no address fails its turn."""
    require_own_runtime(content)
    if names := [tool.name for tool in content.integration_skills if tool.request is None]:
        raise ToolHasNoAddress(_no_address(names), tools=names)


def answers_on_a_number(agent: Agent) -> bool:
    return agent.channels.filter(is_connected=True, agent_answers=True).exists()


def draft_problems(agent: Agent) -> list[DraftProblem]:
    content = agent.draft.content
    found = [
        DraftProblem(str(MESSAGES[fault]), node_id, blocks_publishing=True) for node_id, fault in problems(content.flow)
    ]
    unreachable = _("No path from the start leads to this step, so the agent never uses it. Connect it, or remove it.")
    found += [DraftProblem(unreachable, node_id) for node_id in unreachable_steps(content.flow)]
    if content.endpoint and answers_on_a_number(agent):
        found.append(DraftProblem(str(NEVER_LIVE), blocks_publishing=True))
    if content.endpoint:
        hosts = dict(agent.workspace.secrets.values_list("name", "host"))
        messages = _secret_problems(_("Test deployment"), content.endpoint.request, hosts)
        found += map(DraftProblem, messages)
        if agent.settings["evalGate"] and not content.endpoint.release:
            found.append(DraftProblem(str(NO_RELEASE)))
    if tools := content.integration_skills:
        hosts = dict(agent.workspace.secrets.values_list("name", "host"))
        found += [DraftProblem(message, tool=tool.name) for tool in tools for message in _request_problems(tool, hosts)]
        if (samples := [tool.name for tool in tools if tool.request is None]) and answers_on_a_number(agent):
            found += [DraftProblem(_no_address([name]), tool=name, blocks_publishing=True) for name in samples]
    return found


def _no_address(names: list[str]) -> str:
    message = _(
        "On a WhatsApp number every tool needs an address, because a sample result must never answer a patient. "
        "Give an address to these tools, or remove them: %(names)s."
    )
    return message % {"names": ", ".join(names)}


def _secret_problems(owner: str, request: HttpRequest, secret_hosts: Mapping[str, str]) -> Iterator[str]:
    facts = {"tool": owner, "host": urlsplit(request.url).hostname}
    for name in cited_secrets(request):
        if name not in secret_hosts:
            message = _("%(tool)s uses the secret %(name)s, which does not exist. Correct it, or ask an admin for it.")
            yield message % (facts | {"name": name})
        elif secret_hosts[name] != facts["host"]:
            message = _("%(tool)s uses the secret %(name)s, which was not saved for %(host)s and is never sent there.")
            yield message % (facts | {"name": name})


def _request_problems(tool: Tool, secret_hosts: Mapping[str, str]) -> Iterator[str]:
    if not (request := tool.request):
        return
    yield from _secret_problems(tool.name, request, secret_hosts)
    facts = {"tool": tool.name}
    for name in url_arguments(request):
        if name not in tool.parameters.get("properties", {}):
            message = _(
                "The address of %(tool)s has {%(name)s}, which is not one of its parameters. Add or correct it."
            )
            yield message % (facts | {"name": name})
    for name in unknown_placeholders([request.url, request.headers]):
        yield _("%(tool)s has %(name)s, which Raíz cannot fill in. Correct it.") % (facts | {"name": name})
