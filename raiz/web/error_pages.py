"""An error is a page, or a toast when htmx asked, so that the open page stays as it is."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from raiz.web.pages import is_htmx, toast


def error_page(request: HttpRequest, status: int, explanation: str) -> HttpResponse:
    if is_htmx(request):
        return toast(HttpResponse(status=status), explanation, "danger")
    headings = {403: _("You can't do this"), 404: _("There is nothing here"), 500: _("Something went wrong")}
    context = {"status": status, "heading": headings.get(status, _("That didn't work")), "explanation": explanation}
    # Without the request, because the session and the database may be what failed.
    return HttpResponse(render_to_string("shell/error.html", context), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 400, _("The request was too large, or came to an address that Raíz does not serve."))


def forbidden(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return error_page(request, 403, _("Your role does not allow this. Ask an admin to change it."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_page(request, 403, _("This page is out of date. Copy what you typed, reload it, and try again."))


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return error_page(request, 404, _("It may have been deleted, or the link may be wrong."))


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(
        request, 500, _("Raíz failed unexpectedly. Try again; if it persists, the server's log says where.")
    )
