"""Every error leaves the API as {"error": {"code", "message", "details"}}."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers

from raiz.common.errors import DomainError, Forbidden, InvalidInput, NotFound, RateLimited, Unauthorized
from raiz.web.api.parsers import too_large
from raiz.web.serializers import Output

logger = logging.getLogger(__name__)


class MethodNotAllowed(DomainError):
    code = "METHOD_NOT_ALLOWED"
    status = 405


class Internal(DomainError):
    code = "INTERNAL"
    status = 500


class ErrorBody(Output):
    code = serializers.CharField()
    message = serializers.CharField()
    details = serializers.DictField()


class ErrorEnvelope(Output):
    error = ErrorBody()


def error_response(error: DomainError) -> JsonResponse:
    response = JsonResponse(ErrorEnvelope({"error": error}).data, status=error.status)
    if isinstance(error, RateLimited):
        response["Retry-After"] = error.details["retryAfter"]
    if isinstance(error, Unauthorized):
        response["WWW-Authenticate"] = "Bearer"
    return response


def handle_exception(exception: Exception, context: dict[str, Any]) -> JsonResponse:
    return error_response(_as_domain_error(exception))


@csrf_exempt
def unknown_route(request: HttpRequest) -> JsonResponse:
    return error_response(NotFound(_("There is no such route. /docs lists them; none ends in a slash.")))


def _as_domain_error(exception: Exception) -> DomainError:
    match exception:
        case DomainError():
            return exception
        case RequestDataTooBig():
            return too_large()
        case exceptions.ParseError() | SuspiciousOperation():
            return InvalidInput.of("body", str(exception))
        case exceptions.PermissionDenied():
            return Forbidden(str(exception))
        case exceptions.MethodNotAllowed():
            return MethodNotAllowed(_("This route does not take that method. /docs lists the ones that it does."))
    logger.error("An API request failed", exc_info=exception)
    return Internal(_("Raíz failed unexpectedly. Try again; if it persists, the server's log says where."))
