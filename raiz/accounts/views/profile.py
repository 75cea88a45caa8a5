from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from raiz.accounts.operations.passwords import change_password
from raiz.accounts.operations.profile import read_latest, unread, update_profile
from raiz.accounts.serializers import PasswordChangeInput, ProfileInput
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page

MOST_TOASTS = 3
LAST_ANNOUNCED = "last_announced_notification"


@page
def profile(request: PageRequest) -> HttpResponse:
    user = request.user
    form = Form(request, {"name": user.name, "language": user.language, "timezone": user.timezone})
    if form.is_posted:
        with form:
            update_profile(user, **form.arguments(ProfileInput))
            with translation.override(user.language):
                return go_to(request, request.path, _("Your profile was saved."))
    return render(request, "settings/profile.html", {"form": form})


@page
def password(request: PageRequest) -> HttpResponse:
    form = Form(request)
    if form.is_posted:
        with form:
            address = request.META.get("REMOTE_ADDR") or ""
            change_password(request.user, **form.arguments(PasswordChangeInput), address=address)
            update_session_auth_hash(request, request.user)
            return go_to(request, reverse("settings:profile"), _("Your password was changed."))
    return render(request, "settings/_password.html", {"form": form})


@page
def check_notifications(request: PageRequest) -> HttpResponse:
    """The bell's count, and a toast for each notification that this browser has not shown."""
    news = list(unread(request.user).filter(id__gt=request.session.get(LAST_ANNOUNCED, ""))[:MOST_TOASTS])
    if news:
        request.session[LAST_ANNOUNCED] = news[0].id
    return render(request, "notifications/_check.html", {"news": news})


@require_POST
@page
def read_notifications(request: PageRequest) -> HttpResponse:
    return render(request, "notifications/_list.html", {"notifications": read_latest(request.user)})
