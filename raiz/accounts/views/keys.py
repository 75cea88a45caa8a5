from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from raiz.common.access import Scope
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page, show_dialog
from raiz.workspaces import keys

CHANGED = "keys-changed"
SCOPE_LABELS = [
    (Scope.READ_AGENTS.value, gettext_lazy("Read agents")),
    (Scope.WRITE_AGENTS.value, gettext_lazy("Change agents")),
    (Scope.READ_CONVERSATIONS.value, gettext_lazy("Read conversations")),
    (Scope.WRITE_CONVERSATIONS.value, gettext_lazy("Change conversations")),
    (Scope.WRITE_SECRETS.value, gettext_lazy("Set secrets")),
]


@page
def key_list(request: PageRequest) -> HttpResponse:
    return render(request, "settings/keys.html", {"keys": keys.list_keys(request.actor), "scopes": SCOPE_LABELS})


@page
def create(request: PageRequest) -> HttpResponse:
    request.actor.require(Scope.ADMIN)
    form = Form(request, {"scopes": [Scope.READ_AGENTS, Scope.READ_CONVERSATIONS]}, lists=["scopes"])
    if form.is_posted:
        with form:
            _key, token = keys.create_key(request.actor, form.data)
            return show_dialog(request, "settings/_key.html", {"token": token}, CHANGED)
    return render(request, "settings/_new_key.html", {"form": form, "scopes": SCOPE_LABELS})


@require_POST
@page
def revoke(request: PageRequest, key_id: str) -> HttpResponse:
    keys.revoke_key(request.actor, key_id)
    return done(_("The key was revoked."), CHANGED)
