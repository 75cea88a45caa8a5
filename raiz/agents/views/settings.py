"""What changes an agent at once, with no draft: its switches, and deleting it."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from raiz.agents import labels
from raiz.agents.models import Agent
from raiz.agents.operations.agents import delete_agent, get_agent, list_setting_changes, update_agent
from raiz.agents.serializers import AgentChanges
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page
from raiz.web.serializers import arguments


def switches(request: PageRequest, agent: Agent) -> list[Json]:
    newest_first = list_setting_changes(request.actor, agent.id, limit=100).rows
    latest = {change.setting: change for change in reversed(newest_first)}
    return [
        {"name": name, "label": label, "help": text, "is_on": agent.settings[name], "change": latest.get(name)}
        for name, (label, text) in labels.SETTINGS.items()
        if name in agent.settings
    ]


@page
@require_POST
def switch(request: PageRequest, agent_id: str, name: str) -> HttpResponse:
    agent = update_agent(request.actor, agent_id, **arguments(AgentChanges, {"settings": {name: name in request.POST}}))
    response = render(request, "agents/_switches.html", {"agent": agent, "switches": switches(request, agent)})
    return trigger_client_event(response, "draft-changed")


@page
def delete(request: PageRequest, agent_id: str) -> HttpResponse:
    request.actor.require(*delete_agent.scopes)
    agent, form = get_agent(request.actor, agent_id), Form(request)
    if form.is_posted:
        with form:
            if form.data.get("name", "").split() != agent.name.split():  # Only a pause for thought, not a rule.
                raise InvalidInput.of("name", _("Type the agent's name exactly."))
            delete_agent(request.actor, agent_id)
            return go_to(request, "/", _("Agent deleted"))
    return render(request, "agents/_delete.html", {"agent": agent, "form": form})
