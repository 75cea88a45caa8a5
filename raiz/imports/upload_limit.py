"""Django takes in a whole request before any view sees it. One that no import could accept is refused first."""

from collections.abc import Awaitable, Callable
from typing import Any

from raiz.common.api.envelope import error_response
from raiz.common.errors import TooLarge
from raiz.imports.readers.source import MB, check_file_size

Application = Callable[[Any, Any, Any], Awaitable[None]]


def refusing_large_uploads(application: Application) -> Application:
    async def limited(scope: Any, receive: Any, send: Any) -> None:
        try:
            declared = int(dict(scope.get("headers", [])).get(b"content-length", 0))
            check_file_size(declared - MB)  # The form's other fields take some room.
        except TooLarge as refusal:
            response = error_response(refusal)
            headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(response.content))]
            await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
            await send({"type": "http.response.body", "body": response.content})
        else:
            await application(scope, receive, send)

    return limited
