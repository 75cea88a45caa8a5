from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.common.access import Scope
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, page
from raiz.workspaces import secrets

CHANGED = "secrets-changed"


@page
def secret_list(request: PageRequest) -> HttpResponse:
    return render(request, "settings/secrets.html", {"secrets": secrets.list_secrets(request.actor)})


@page
def edit(request: PageRequest) -> HttpResponse:
    request.actor.require(Scope.WRITE_SECRETS)
    form = Form(request, request.GET.dict())
    if form.is_posted:
        with form:
            secrets.set_secret(request.actor, form.data.pop("name", "").strip(), form.data)
            return done(_("The secret was saved."), CHANGED)
    return render(request, "settings/_secret.html", {"form": form, "is_replacing": "name" in request.GET})


@require_POST
@page
def delete(request: PageRequest, name: str) -> HttpResponse:
    secrets.delete_secret(request.actor, name)
    return done(_("The secret was deleted."), CHANGED)
