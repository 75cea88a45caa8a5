from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.llm.errors import Outage
from raiz.llm.probe import Finding
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page
from raiz.workspaces import connection
from raiz.workspaces.models import ModelConnection
from raiz.workspaces.providers import explain, provider_of

ADVANCED = ["judgeModel", "customerModel", "maxConcurrency", "turnTimeout"]
UNABLE = {
    "tools": gettext_lazy("It answered without calling the tool. Choose a model that supports tools."),
    "schema": gettext_lazy("Its answer did not follow the schema. Choose a model and server with structured outputs."),
}
ADVICE = {
    "RATE_LIMITED": gettext_lazy("The provider asked Raíz to slow down. Test again in a minute."),
    Outage.UNAUTHORIZED: gettext_lazy("The provider refused the key. Check that it is whole, and not revoked."),
}


@page
def edit(request: PageRequest) -> HttpResponse:
    stored = connection.get_connection(request.actor)
    form = Form(request, _as_typed(stored), flags=["noKey"], optional=["maxConcurrency", "turnTimeout"])
    findings: list[Finding] = []
    if form.is_posted:
        with form:
            is_test = form.data.pop("intent", "") == "test"
            if form.data.pop("kind", "") == "openai":
                form.data["baseUrl"] = ""
            elif not form.data.get("baseUrl", "").strip():
                raise InvalidInput.of("baseUrl", _("Give the server's address."))
            if not is_test:
                connection.save_connection(request.actor, form.data)
                came_from = "/" if request.GET.get("then") == "home" else request.path
                return go_to(request, came_from, _("The connection was saved."))
            findings = connection.try_connection(request.actor, form.data)
    context = {
        "form": form,
        "stored": stored,
        "provider": provider_of(request.actor.workspace.id),
        "findings": _explained(findings),
        "shows_advanced": any(form.values.get(name) for name in ADVANCED),
    }
    return render(request, "settings/model.html", context)


@require_POST
@page
def test_in_use(request: PageRequest) -> HttpResponse:
    findings = connection.try_provider_in_use(request.actor)
    return render(request, "settings/_findings.html", {"findings": _explained(findings)})


@require_POST
@page
def remove(request: PageRequest) -> HttpResponse:
    connection.remove_connection(request.actor)
    return go_to(request, reverse("settings:model"), _("The connection was removed."))


def _as_typed(stored: ModelConnection | None) -> Json:
    if stored is None:
        return {"kind": "openai"}
    return {
        "kind": "server" if stored.base_url else "openai",
        "baseUrl": stored.base_url,
        "model": stored.model,
        "judgeModel": stored.judge_model,
        "customerModel": stored.customer_model,
        "maxConcurrency": stored.max_concurrency,
        "turnTimeout": stored.turn_timeout and round(stored.turn_timeout),
    }


def _explained(findings: list[Finding]) -> list[tuple[Finding, str]]:
    return [(finding, _advice(finding) if finding.problem else "") for finding in findings]


def _advice(finding: Finding) -> str:
    if finding.problem == "UNABLE":
        return str(UNABLE[finding.ability])
    return str(ADVICE.get(finding.problem) or explain(finding.problem, finding.detail))
