from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation

from raiz.common.errors import DomainError, Forbidden, NotFound
from raiz.web import error_pages


class PageMiddleware:
    """Answers in the reader's language and time zone, and renders a DomainError that a page view lets through."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        language, zone = _locale(request)
        with translation.override(language), timezone.override(zone):
            return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        match error:
            case NotFound():
                return error_pages.not_found(request)
            case Forbidden() if "missingScopes" in error.details:
                return error_pages.forbidden(request)
            case DomainError():
                return error_pages.error_page(request, error.status, error.plain_message)
        return None


def _locale(request: HttpRequest) -> tuple[str, str]:
    is_api = request.path.startswith("/v1/")
    if not (is_api and "Authorization" in request.headers) and request.user.is_authenticated:
        return request.user.language, request.user.timezone
    if is_api:
        return settings.LANGUAGE_CODE, "UTC"
    chosen = request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, "")
    return chosen if chosen in dict(settings.LANGUAGES) else "es", "UTC"
