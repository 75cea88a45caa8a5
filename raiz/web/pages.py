"""What every page view shares: the sign-in, the actor, and its answers to htmx."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeVar, cast

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect, reselect, reswap, retarget, trigger_client_event
from django_htmx.middleware import HtmxDetails
from django_stubs_ext import StrOrPromise

from raiz.common.access import Actor

if TYPE_CHECKING:
    from raiz.workspaces.models import User

Arguments = ParamSpec("Arguments")
Response = TypeVar("Response", bound=HttpResponseBase)
Tone = Literal["success", "info", "warning", "danger"]


class PageRequest(HttpRequest):
    actor: Actor
    htmx: HtmxDetails
    user: "User"


def page(view: Callable[Concatenate[PageRequest, Arguments], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For members only. What each may do is up to the operations that the view calls."""

    @wraps(view)
    def for_members(request: HttpRequest, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> HttpResponseBase:
        actor = request.user.find_actor() if request.user.is_authenticated else None
        if actor is None:
            # A redirect would take an open page away, with whatever was typed on it.
            return HttpResponse(status=401) if is_htmx(request) else redirect_to_login(request.get_full_path())
        signed_in = cast(PageRequest, request)
        signed_in.actor = actor
        get_token(request)  # Sets the cookie that scripts send back as a header.
        response = view(signed_in, *args, **kwargs)
        add_never_cache_headers(response)
        return response

    return for_members


def is_htmx(request: HttpRequest) -> bool:
    return bool(HtmxDetails(request))


def toast(response: Response, message: StrOrPromise, tone: Tone = "success") -> Response:
    return trigger_client_event(response, "raiz:toast", {"message": str(message), "tone": tone})


def done(message: StrOrPromise = "", *events: str) -> HttpResponse:
    """Stay on the page: close the dialog that asked, show a toast, and send events that refresh parts of the page."""
    response = HttpResponse(status=204)
    if message:
        toast(response, message)
    for event in (*events, "raiz:close-dialog"):
        trigger_client_event(response, event)
    return response


def go_to(request: HttpRequest, url: str, message: StrOrPromise = "", tone: Tone = "success") -> HttpResponse:
    """Load another page, and show a toast there."""
    if message:
        messages.info(request, str(message), extra_tags=tone)
    return HttpResponseClientRedirect(url) if is_htmx(request) else HttpResponseRedirect(url)


def show_dialog(request: HttpRequest, template: str, context: dict[str, Any], *events: str) -> HttpResponse:
    """Open a dialog in place of any that is open, whatever the request's target was."""
    response = retarget(render(request, template, context), "#dialog-host")
    for event in events:
        trigger_client_event(response, event)
    return reselect(reswap(response, "innerHTML"), "dialog")
