"""`/mcp` is a view, so it has the hosts, the body limit and the database connections of any other."""

from asgiref.sync import async_to_sync
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt

from raiz.common.errors import DomainError
from raiz.web.api.envelope import handle_exception
from raiz.workspaces.authentication import actor_for_header


@csrf_exempt  # Only a key is accepted, never a cookie.
def mcp(request: HttpRequest) -> HttpResponse:
    try:
        actor = actor_for_header(request.headers.get("Authorization", ""))
        body = request.body
    except (DomainError, RequestDataTooBig) as error:
        return handle_exception(error, {})
    from evals.mcp.server import answer  # The library takes seconds to import, and most processes never need it.

    with translation.override(settings.LANGUAGE_CODE):
        return async_to_sync(answer)(actor, request, body)
