from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from raiz.agents import labels
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.llm.errors import Failure, Outage
from raiz.llm.lineup import Lineup, split
from raiz.llm.probe import ProbeFinding
from raiz.llm.provider import AGENT, CUSTOMER, JUDGE, OFF, PRESETS, SERVER, TRANSCRIPTION, Provider
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page
from raiz.workspaces.models import ModelConnection
from raiz.workspaces.operations import connections
from raiz.workspaces.operations.connections import ConnectionForm, ConnectionInput
from raiz.workspaces.providers import explain, own_provider

ROLE_LABELS = {
    AGENT: gettext_lazy("Agents"),
    JUDGE: gettext_lazy("Judge"),
    CUSTOMER: gettext_lazy("Simulated customers"),
    TRANSCRIPTION: gettext_lazy("Voice notes"),
}
ABILITIES = {
    "tools": gettext_lazy("Calling tools, as an agent does"),
    "history": gettext_lazy("Going on from an earlier tool call, as a replay does"),
    "schema": gettext_lazy("Answering in a fixed format, as a judge does"),
    "long_prompt": gettext_lazy("Reading a long conversation from its start"),
}
TOO_SHORT = gettext_lazy(
    "It did not read the start of a long text. Give the model a larger context: in Ollama, set "
    "OLLAMA_CONTEXT_LENGTH to 16384 or more."
)
UNABLE = {
    "tools": gettext_lazy("It answered without calling the tool. Choose a model that supports tools."),
    "history": gettext_lazy("The model gave no usable answer."),
    "schema": gettext_lazy("Its answer did not follow the schema. Choose a model and server with structured outputs."),
    "long_prompt": TOO_SHORT,
}
ADVICE = {
    "RATE_LIMITED": gettext_lazy("The provider asked Raíz to slow down. Test again in a minute."),
    Outage.UNAUTHORIZED: gettext_lazy("The provider refused the key. Check that it is whole, and not revoked."),
    Failure.CONTEXT_TOO_LONG: TOO_SHORT,
}


@page
def overview(request: PageRequest) -> HttpResponse:
    """The connections, and who plays each role. With no connection yet, the form for the first."""
    lineup = connections.get_lineup(request.actor)
    providers = [provider for provider in lineup.providers.values() if provider.is_configured]
    if not providers:
        return _edit(request, "")
    names = ROLE_LABELS | labels.MODELS
    form = Form(request, _as_chosen(lineup))
    if form.is_posted:
        with form:
            wanted = {role: (form.data.get(f"{role}.on", ""), form.data.get(role, "").strip()) for role in names}
            connections.choose_models(request.actor, wanted)
            return go_to(request, request.path, _("The models were saved."))
    options = [(provider.name, _title(provider)) for provider in providers]
    rows = [_row(role, str(label), lineup, options) for role, label in names.items()]
    context = {
        "form": form,
        "connections": [(provider, _title(provider)) for provider in providers],
        "roles": rows[: len(ROLE_LABELS)],
        "aliases": rows[len(ROLE_LABELS) :],
        "shows_aliases": any(form.values.get(name) for alias in labels.MODELS for name in (alias, f"{alias}.on")),
    }
    return render(request, "settings/model.html", context)


@page
def edit(request: PageRequest, connection_name: str = "") -> HttpResponse:
    return _edit(request, connection_name)


@require_POST
@page
def remove(request: PageRequest, connection_name: str) -> HttpResponse:
    connections.remove_connection(request.actor, connection_name)
    return go_to(request, reverse("settings:model"), _("The connection was removed."))


@require_POST
@page
def test_in_use(request: PageRequest) -> HttpResponse:
    findings = connections.try_models_in_use(request.actor)
    return render(request, "settings/_findings.html", {"findings": _explained(findings)})


@require_POST
@page
def offered(request: PageRequest) -> HttpResponse:
    """The suggestions for one role's field."""
    typed = Form(request).data
    role = typed.get("role", "")
    connection = typed.get(f"{role}.on") or typed.get(f"{AGENT}.on", "")
    return _suggestions(request, role, lambda: connections.list_models(request.actor, connection))


def _edit(request: PageRequest, name: str) -> HttpResponse:
    lineup = connections.get_lineup(request.actor)
    stored = connections.get_connection(request.actor, name) if name else None
    initial = _as_typed(stored) if stored else {"kind": "openai", "forEveryRole": lineup.main.is_trial}
    form = Form(request, initial, flags=["noKey", "forEveryRole"], optional=["maxConcurrency", "turnTimeout"])
    intent, for_every_role = form.data.pop("intent", ""), form.data.pop("forEveryRole", False)
    findings: list[ProbeFinding] = []
    if intent == "list":
        return _suggestions(request, "model", lambda: connections.list_models_at(request.actor, _typed(form), name))
    if form.is_posted:
        with form:
            if intent == "test":
                findings = connections.try_connection(request.actor, _typed(form), name)
            else:
                if stored:
                    connections.update_connection(request.actor, name, _typed(form))
                else:
                    connections.add_connection(request.actor, _typed(form), for_every_role=for_every_role)
                came_from = "/" if request.GET.get("then") == "home" else reverse("settings:model")
                return go_to(request, came_from, _("The connection was saved."))
    context = {
        "form": form,
        "stored": stored,
        "is_first": not lineup.is_configured,
        "presets": PRESETS.items(),
        "findings": _explained(findings),
        "shows_advanced": any(form.values.get(one) for one in ("name", "maxConcurrency", "turnTimeout")),
    }
    return render(request, "settings/connection.html", context)


def _typed(form: Form) -> ConnectionForm:
    # The form hides the address of a provider that has one of its own. What was left in it must not get the key.
    is_hidden = form.data.get("kind") not in ("azure", "ollama", "compatible")
    return ConnectionForm(**form.arguments(ConnectionInput, **({"baseUrl": ""} if is_hidden else {})))


def _suggestions(request: PageRequest, field: str, fetch: Callable[[], list[str]]) -> HttpResponse:
    context: Json = {"field": field}
    try:
        context["models"] = fetch()
    except InvalidInput as refusal:
        context["problem"] = next(iter(refusal.details.values()))[0]
    return render(request, "settings/_offered.html", context)


def _title(provider: Provider) -> str:
    if provider.name != SERVER:
        return provider.name
    return _("The trial model") if provider.is_trial else _("The server's connection")


def _row(role: str, label: str, lineup: Lineup, options: list[tuple[str, str]]) -> Json:
    if role != AGENT:
        options = [("", _("The agents’ connection")), *options]
    if role == TRANSCRIPTION:
        options = [*options, (OFF, _("Do not transcribe"))]
    meant = split(lineup.model_for(role))[1] or _("None: they are not transcribed")
    return {"role": role, "label": label, "options": options, "meant": meant}


def _as_chosen(lineup: Lineup) -> Json:
    chosen: Json = {f"{AGENT}.on": lineup.main.name}
    for role, choice in lineup.choices.items():
        chosen[f"{role}.on"], chosen[role] = (OFF, "") if choice == OFF else split(choice)
    return chosen


def _as_typed(stored: ModelConnection) -> Json:
    kind = own_provider(stored).kind
    return {
        "kind": "compatible" if stored.base_url and kind not in ("azure", "ollama") else kind,
        "baseUrl": stored.base_url,
        "model": stored.model,
        "maxConcurrency": stored.max_concurrency,
        "turnTimeout": stored.turn_timeout and round(stored.turn_timeout),
    }


def _explained(findings: list[ProbeFinding]) -> list[tuple[ProbeFinding, str, str]]:
    return [(one, str(ABILITIES[one.ability]), _advice(one) if one.problem else "") for one in findings]


def _advice(finding: ProbeFinding) -> str:
    if finding.problem == "UNABLE":
        return str(UNABLE[finding.ability])
    return str(ADVICE.get(finding.problem) or explain(finding.problem, finding.detail))
