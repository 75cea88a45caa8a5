"""Both ways into the API leave an `Actor` in `request.auth`."""

import time
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.request import Request

from raiz.common.access import Actor
from raiz.common.errors import RateLimited, Unauthorized
from raiz.workspaces.models import ApiKey, Membership
from raiz.workspaces.operations.credentials import find_key, note_use


def actor_for_header(authorization: str) -> Actor:
    """Check an Authorization header, and count the request against its key's rate limit."""
    scheme, _space, token = authorization.partition(" ")
    key = find_key(token.strip()) if scheme.lower() == "bearer" else None
    if key is None:
        raise Unauthorized(_("This API key is unknown or revoked. Send a valid one as Authorization: Bearer KEY."))
    _count_request(key)
    note_use(key)
    return key.actor


def _count_request(key: ApiKey) -> None:
    """DRF's throttle keeps a list of every request's time, which at half the default rate costs ten times this."""
    if not settings.RAIZ_RATE_LIMIT:
        return
    minute, second = divmod(int(time.time()), 60)
    counter = f"requests:{key.id}:{minute}"
    cache.add(counter, 0, timeout=120)
    if cache.incr(counter) > settings.RAIZ_RATE_LIMIT:
        message = _("This key may make %(limit)d requests a minute. Wait, and try again.")
        raise RateLimited(message % {"limit": settings.RAIZ_RATE_LIMIT}, retryAfter=60 - second)


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        header = request.headers.get("Authorization")
        return (None, actor_for_header(header)) if header else None


class MemberAuthentication(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        if signed_in := super().authenticate(request):
            members = Membership.objects.select_related("workspace", "user")
            if member := members.filter(user=signed_in[0]).first():
                return member.user, member.actor
        return None


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "apiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class MemberScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = MemberAuthentication
    name = "session"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME}
