from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from raiz.accounts.passwords import change_password
from raiz.accounts.profile import update_profile
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page


@page
def profile(request: PageRequest) -> HttpResponse:
    user = request.user
    form = Form(request, {"name": user.name, "language": user.language, "timezone": user.timezone})
    if form.is_posted:
        with form:
            update_profile(user, form.data)
            with translation.override(user.language):
                return go_to(request, request.path, _("Your profile was saved."))
    return render(request, "settings/profile.html", {"form": form})


@page
def password(request: PageRequest) -> HttpResponse:
    form = Form(request)
    if form.is_posted:
        with form:
            change_password(request.user, form.data, request.META.get("REMOTE_ADDR") or "")
            update_session_auth_hash(request, request.user)
            return go_to(request, reverse("settings:profile"), _("Your password was changed."))
    return render(request, "settings/_password.html", {"form": form})
