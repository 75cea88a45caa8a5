from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from raiz.common.access import Scope
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page, show_dialog
from raiz.workspaces.operations import credentials as operations
from raiz.workspaces.serializers import KeyInput, SecretInput

SCOPE_LABELS = [
    (Scope.READ_AGENTS.value, gettext_lazy("Read agents")),
    (Scope.WRITE_AGENTS.value, gettext_lazy("Change agents")),
    (Scope.READ_CONVERSATIONS.value, gettext_lazy("Read conversations")),
    (Scope.WRITE_CONVERSATIONS.value, gettext_lazy("Change conversations")),
    (Scope.WRITE_SECRETS.value, gettext_lazy("Set secrets")),
]


@page
def key_list(request: PageRequest) -> HttpResponse:
    return render(request, "settings/keys.html", {"keys": operations.list_keys(request.actor), "scopes": SCOPE_LABELS})


@page
def create_key(request: PageRequest) -> HttpResponse:
    request.actor.require(Scope.ADMIN)
    form = Form(request, {"scopes": [Scope.READ_AGENTS, Scope.READ_CONVERSATIONS]}, lists=["scopes"])
    if form.is_posted:
        with form:
            _key, token = operations.create_key(request.actor, **form.arguments(KeyInput))
            return show_dialog(request, "settings/_key.html", {"token": token}, "keys-changed")
    return render(request, "settings/_new_key.html", {"form": form, "scopes": SCOPE_LABELS})


@require_POST
@page
def revoke_key(request: PageRequest, key_id: str) -> HttpResponse:
    operations.revoke_key(request.actor, key_id)
    return done(_("The key was revoked."), "keys-changed")


@page
def secret_list(request: PageRequest) -> HttpResponse:
    return render(request, "settings/secrets.html", {"secrets": operations.list_secrets(request.actor)})


@page
def edit_secret(request: PageRequest) -> HttpResponse:
    request.actor.require(Scope.WRITE_SECRETS)
    form = Form(request, request.GET.dict())
    if form.is_posted:
        with form:
            name = form.data.pop("name", "").strip()
            operations.set_secret(request.actor, name, **form.arguments(SecretInput))
            return done(_("The secret was saved."), "secrets-changed")
    return render(request, "settings/_secret.html", {"form": form, "is_replacing": "name" in request.GET})


@require_POST
@page
def delete_secret(request: PageRequest, name: str) -> HttpResponse:
    operations.delete_secret(request.actor, name)
    return done(_("The secret was deleted."), "secrets-changed")
