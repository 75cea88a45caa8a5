from datetime import datetime

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.agents.operations.agents import get_agent
from raiz.common.json import Json
from raiz.imports import operations
from raiz.imports.models import Import, LineOutcome
from raiz.imports.readers.source import MAX_FILE_BYTES, MB
from raiz.imports.serializers import AnswersInput, ImportInput, ImportQuery, LineQuery
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page
from raiz.web.serializers import validated


@page
def new(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    form = Form(request)
    if form.is_posted:
        request.actor.require(*operations.create_import.scopes)
        with form:
            upload = validated(ImportInput, {"agentId": agent.id, "preview": True, **request.FILES.dict()})
            return go_to(request, _address(operations.create_import(request.actor, **upload)))
    query = validated(ImportQuery, {"agentId": agent.id, **_chosen(request, "cursor")})
    imports = operations.list_imports(request.actor, **query)
    context = {
        "agent": agent,
        "form": form,
        "imports": imports,
        "is_any_busy": any(record.is_busy for record in imports.rows),
        "max_bytes": MAX_FILE_BYTES,
        "max_megabytes": MAX_FILE_BYTES // MB,
    }
    return render(request, "imports/new.html", context)


@page
def detail(request: PageRequest, agent_id: str, import_id: str) -> HttpResponse:
    record = operations.get_import(request.actor, import_id)
    answers = {question["key"]: question["answer"] or "" for question in record.questions}
    required = [question["key"] for question in record.questions if "" not in question["choices"]]
    form = Form(request, answers, optional=required)  # Left empty, they are asked again.
    if form.is_posted:
        with form:
            given = validated(AnswersInput, form.data)
            return go_to(request, _address(operations.continue_import(request.actor, import_id, **given)))
    context = {
        "agent": get_agent(request.actor, record.agent_id),
        "record": record,
        "form": form,
        "question_groups": _question_groups(record),
        "sample": [_with_times(conversation) for conversation in record.sample],
        "outcomes": [(value, label, getattr(record, value)) for value, label in LineOutcome.choices],
        "lines": operations.list_lines(
            request.actor, import_id, **validated(LineQuery, _chosen(request, "cursor", "outcome"))
        ),
    }
    return render(request, "imports/detail.html", context)


@require_POST
@page
def undo(request: PageRequest, agent_id: str, import_id: str) -> HttpResponse:
    return go_to(request, _address(operations.undo_import(request.actor, import_id)))


@require_POST
@page
def discard(request: PageRequest, agent_id: str, import_id: str) -> HttpResponse:
    operations.discard_import(request.actor, import_id)
    return go_to(request, reverse("imports:new", args=[agent_id]), _("The file was discarded."))


def _address(record: Import) -> str:
    return reverse("imports:detail", args=[record.agent_id, record.id])


def _chosen(request: PageRequest, *names: str) -> Json:
    return {name: request.GET[name] for name in names if request.GET.get(name)}


def _question_groups(record: Import) -> list[Json]:
    """A table's many questions fold away once they all have answers."""
    titles = {"column": _("Columns"), "role": _("Roles")}
    groups: dict[str, list[Json]] = {}
    for question in record.questions:
        title = titles.get(question["key"].partition(".")[0], "")
        groups.setdefault(title, []).append(question | {"options": list(question["choices"].items())})
    return [
        {"title": title, "questions": questions, "is_open": any(question["answer"] is None for question in questions)}
        for title, questions in groups.items()
    ]


def _with_times(conversation: Json) -> Json:
    messages = [
        said | {"time": said["time"] and datetime.fromisoformat(said["time"])} for said in conversation["messages"]
    ]
    return conversation | {"messages": messages}
