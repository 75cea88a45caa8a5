"""The inspector's lists of skills, tools and documents, and the dialog that edits one."""

from typing import cast

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from raiz.agents.documents.limits import MAX_MEGABYTES
from raiz.agents.models import Agent
from raiz.agents.operations.agents import get_agent
from raiz.agents.operations.resources import (
    KINDS,
    Resource,
    get_resource,
    mark_of,
    read_document,
    remove_resource,
    save_resource,
)
from raiz.agents.operations.tools import define_tools, list_secret_hosts, try_tool
from raiz.agents.outline import resource_part
from raiz.agents.views import tool_form
from raiz.common.errors import InvalidInput, VersionConflict
from raiz.common.json import Json
from raiz.runtime.content import METHODS, Tool
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page
from raiz.web.serializers import validated


@page
def lists(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    return render(request, "agents/_resources.html", {"agent": agent, "content": agent.draft.content})


@page
def edit(request: PageRequest, agent_id: str, kind: str, mark: str = "") -> HttpResponse:
    actor, form = request.actor, Form(request, lists=tool_form.LISTS)
    agent = get_agent(actor, agent_id)
    context: Json = {"agent": agent, "form": form, "kind": kind, "mark": mark, "only_listed": _only_lists_tools(agent)}
    if form.is_posted:
        actor.require(*save_resource.scopes)
    if kind == "tools" and "paste" in request.GET:
        return _paste(request, agent, form)
    if form.is_posted:
        with form:
            if file := request.FILES.get("file"):
                document = read_document(actor, file)
                form.values |= {"title": form.values.get("title") or document.title, "text": document.text}
            elif "try" in form.values:
                tool = tool_form.tool_from(form.values | {"inSimulation": "call"})
                context["test"] = try_tool(actor, tool, tool_form.arguments_from(form.values))
            elif "show" in form.values:
                _show_parameters(form, form.values["show"])
            elif "redraw" not in form.values:
                try:
                    save_resource(
                        actor, agent_id, KINDS[kind], _resource(kind, form), mark, overwrite="overwrite" in form.values
                    )
                except VersionConflict as clash:
                    context["clash"] = clash.message
                else:
                    return done("", "draft-changed")
    elif mark:
        resource = get_resource(actor, agent_id, KINDS[kind], mark)
        if not actor.can_edit:
            return render(request, "agents/_resource_view.html", {"part": resource_part(resource)})
        context["mark"], form.values = mark_of(resource), _values(resource)
    elif kind == "tools":
        form.values = _values(Tool(name=""))
    return render(request, f"agents/_edit_{kind}.html", context | _extras(request, kind, form))


@page
@require_POST
def remove(request: PageRequest, agent_id: str, kind: str, mark: str) -> HttpResponse:
    remove_resource(request.actor, agent_id, KINDS[kind], mark)
    return done(_("Removed from the draft"), "draft-changed")


def _only_lists_tools(agent: Agent) -> bool:
    endpoint = agent.draft.content.endpoint
    return bool(endpoint and endpoint.runs_its_tools)


def _paste(request: PageRequest, agent: Agent, form: Form) -> HttpResponse:
    if form.is_posted:
        with form:
            tools = tool_form.pasted_tools(form.values.get("definitions", ""))
            define_tools(request.actor, agent.id, tools)
            if _only_lists_tools(agent):
                return done(_("Saved"), "draft-changed")
            message = ngettext(
                "%(count)s tool is in the draft. Open it to check its address.",
                "%(count)s tools are in the draft. Open each one to check its address.",
                len(tools),
            )
            return done(message % {"count": len(tools)}, "draft-changed")
    return render(request, "agents/_paste_tools.html", {"form": form})


def _show_parameters(form: Form, view: str) -> None:
    schema = tool_form.schema_from(form.values)
    if view == "schema":
        form.values |= tool_form.as_schema(schema)
    elif rows := tool_form.as_rows(validated(KINDS["tools"].shape, {"name": "_", "parameters": schema})["parameters"]):
        form.values |= rows
    else:
        raise InvalidInput.of("parameters", _("Rows cannot show this schema without changing it. Edit it here."))


def _values(resource: Resource) -> Json:
    return tool_form.values_of(resource) if isinstance(resource, Tool) else resource.model_dump()


def _resource(kind: str, form: Form) -> Resource:
    if kind == "tools":
        return tool_form.tool_from(form.values)
    shape = KINDS[kind].shape
    typed = {name: form.values.get(name, "") for name in shape.part.model_fields}
    return cast(Resource, shape.part.model_validate(validated(shape, typed)))


def _extras(request: PageRequest, kind: str, form: Form) -> Json:
    if kind != "tools":
        return {"max_megabytes": MAX_MEGABYTES}
    form.errors = tool_form.beside_fields(form.errors)
    return {
        "methods": [(method, method) for method in METHODS],
        "types": tool_form.TYPE_NAMES.items(),
        "parameters": tool_form.parameter_rows(form.values),
        "new_parameter": tool_form.Parameter(),
        "headers": tool_form.pairs(form.values, "header"),
        "body": tool_form.pairs(form.values, "body"),
        "arguments": tool_form.argument_fields(form.values),
        "secrets": list_secret_hosts(request.actor).items() if request.actor.can_edit else [],
    }
