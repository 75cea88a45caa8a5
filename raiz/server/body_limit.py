"""Django takes in a whole body before any view sees it. One that is too large is never taken in."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from raiz.imports.readers.source import MAX_FILE_BYTES, MB
from raiz.web.api.envelope import error_response
from raiz.web.api.parsers import too_large
from raiz.web.error_pages import error_page

Application = Callable[[Any, Any, Any], Awaitable[None]]
View = Callable[[HttpRequest], HttpResponse]

EXCEEDED = "raiz.exceeded_limit"


def limiting_bodies(application: Application) -> Application:
    """Ends such a body early, and marks the request for `refusing_cut_bodies`."""

    async def limited(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return await application(scope, receive, send)
        headers = dict(scope["headers"])
        is_upload = headers.get(b"content-type", b"").lower().startswith(b"multipart/")
        is_import = is_upload and scope["path"].endswith("/imports")
        limit = MAX_FILE_BYTES if is_import else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        room = limit + (MB if is_upload else 0)  # A form's other fields take some.
        declared, received = int(headers.get(b"content-length", 0)), 0

        async def receive_within_limit() -> Any:
            nonlocal received
            if EXCEEDED in scope:  # Django now listens for a hang-up, until it has answered.
                await asyncio.Future()
            if declared <= room:
                message = await receive()
                received += len(message.get("body", b""))  # A chunked body declares no length.
                if received <= room:
                    return message
            scope[EXCEEDED] = limit
            return {"type": "http.request"}

        return await application(scope, receive_within_limit, send)

    return limited


def refusing_cut_bodies(get_response: View) -> View:
    """The middleware that answers for them, as the API or the page would, in the reader's language."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (limit := getattr(request, "scope", {}).get(EXCEEDED)):
            return get_response(request)
        refusal = too_large(limit)
        if "HX-Request" in request.headers or "text/html" in request.headers.get("Accept", ""):
            return error_page(request, refusal.status, refusal.message)
        return error_response(refusal)

    return middleware
