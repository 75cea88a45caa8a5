"""The inspector's lists of skills, tools and documents, and the dialog that edits one."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.agents import documents
from raiz.agents.operations import get_agent
from raiz.agents.outline import resource_part
from raiz.agents.resources import KINDS, Resource, get_resource, mark_of, remove_resource, save_resource
from raiz.agents.trials import try_tool
from raiz.agents.views import tool_form
from raiz.common.errors import VersionConflict
from raiz.common.json import Json
from raiz.runtime.content import Tool
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page


@page
def lists(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    return render(request, "agents/_resources.html", {"agent": agent, "content": agent.draft.content})


@page
def edit(request: PageRequest, agent_id: str, kind: str, mark: str = "") -> HttpResponse:
    actor, form = request.actor, Form(request, lists=tool_form.LISTS)
    context: Json = {"agent": get_agent(actor, agent_id), "form": form, "kind": kind, "mark": mark}
    if form.is_posted:
        with form:
            if file := request.FILES.get("file"):
                document = documents.read_document(actor, file)
                form.values |= {"title": form.values.get("title") or document.title, "text": document.text}
            elif "try" in form.values:
                context["trial"] = try_tool(actor, _data(kind, form), tool_form.arguments_from(form.values))
            else:
                try:
                    save_resource(
                        actor, agent_id, KINDS[kind], _data(kind, form), mark, overwrite="overwrite" in form.values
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
    return render(request, f"agents/_edit_{kind}.html", context | _extras(kind, form))


@page
@require_POST
def remove(request: PageRequest, agent_id: str, kind: str, mark: str) -> HttpResponse:
    remove_resource(request.actor, agent_id, KINDS[kind], mark)
    return done(_("Removed from the draft"), "draft-changed")


def _values(resource: Resource) -> Json:
    return tool_form.values_of(resource) if isinstance(resource, Tool) else resource.model_dump()


def _data(kind: str, form: Form) -> Json:
    if kind == "tools":
        return tool_form.tool_from(form.values)
    return {name: form.values.get(name, "") for name in KINDS[kind].shape().get_fields()}


def _extras(kind: str, form: Form) -> Json:
    if kind != "tools":
        return {"max_megabytes": documents.MAX_MEGABYTES}
    form.errors = tool_form.beside_fields(form.errors)
    return {
        "methods": tool_form.METHODS,
        "headers": tool_form.header_rows(form.values),
        "arguments": tool_form.argument_fields(form.values),
    }
