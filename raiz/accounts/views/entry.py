"""The ways in, for someone who is not yet signed in."""

from django.conf import settings
from django.contrib.auth import login, logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from raiz.accounts.operations import invitations, passwords
from raiz.accounts.serializers import AccountInput, NewPasswordInput, SetupInput, SignInInput
from raiz.web.forms import Form
from raiz.web.pages import go_to
from raiz.workspaces.models import User


@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    form = Form(request)
    if form.is_posted:
        with form:
            address = request.META.get("REMOTE_ADDR") or ""
            login(request, passwords.identify(**form.arguments(SignInInput), address=address))
            destination = request.GET.get("next", "")
            is_ours = destination.isprintable() and url_has_allowed_host_and_scheme(destination, allowed_hosts=None)
            return go_to(request, iri_to_uri(destination) if is_ours else "/")
    return render(request, "accounts/sign_in.html", {"form": form, "has_accounts": User.objects.exists()})


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    response = go_to(request, settings.LOGIN_URL)
    response.set_cookie(settings.LANGUAGE_COOKIE_NAME, get_language() or "", samesite="Lax")
    logout(request)
    return response


@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    form = Form(request, {"workspace": invitations.workspace_to_claim(token).name})
    if form.is_posted:
        with form:
            login(request, invitations.claim(token, **form.arguments(SetupInput, language=get_language())))
            return go_to(request, "/")
    return render(request, "accounts/setup.html", {"form": form})


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find_invitation(token)
    workspace = invitations.inviting_workspace(invitation)
    form = Form(request)
    if form.is_posted:
        with form:
            login(request, invitations.join(token, **form.arguments(AccountInput, language=get_language())))
            return go_to(request, "/")
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation, "workspace": workspace})


@never_cache
def reset(request: HttpRequest, member_id: str, token: str) -> HttpResponse:
    user = passwords.user_to_reset(member_id, token)
    form = Form(request)
    if form.is_posted:
        with form:
            login(request, passwords.reset_password(member_id, token, **form.arguments(NewPasswordInput)))
            return go_to(request, "/", _("Your password was changed."))
    return render(request, "accounts/reset.html", {"form": form, "email": user.email})
