import time
from typing import Any
from urllib.parse import quote

import click
import httpx2

from raiz.common.json import Json

ATTEMPTS = 6


class CouldNotTell(click.ClickException):
    exit_code = 2


class Refused(click.ClickException):
    """The gate said no."""

    exit_code = 1


class ApiError(CouldNotTell):
    def __init__(self, message: str, code: str, details: Json) -> None:
        super().__init__(message)
        self.code, self.details = code, details


class Server:
    """A Raíz server's API."""

    def __init__(self, url: str, key: str) -> None:
        self.url = url.rstrip("/").removesuffix("/v1/raiz")
        self._headers = {"Authorization": f"Bearer {key.strip()}"}
        self._schemas: dict[str, Json] = {}

    def call(self, method: str, path: str, body: Any = None, *, only_reads: bool = False) -> Any:
        """Only reads are tried again: a run survives a restart of the server, and must not be started twice."""
        return self._request(method, f"/v1/raiz{path}", body, ATTEMPTS if only_reads or method == "GET" else 1)

    def every(self, query: str) -> list[Json]:
        """The rows of all the pages of a list."""
        page = self.call("GET", f"{query}&limit=100")
        rows: list[Json] = page["data"]
        while page["nextCursor"]:
            page = self.call("GET", f"{query}&limit=100&cursor={quote(page['nextCursor'], safe='')}")
            rows += page["data"]
        return rows

    def schema(self, name: str) -> Json:
        """Its `$id` is where an editor finds it. That ends up in git, so it has no proxy's password."""
        if name not in self._schemas:
            path = f"/v1/schemas/{name}.json"
            schema = self._request("GET", path, None, ATTEMPTS)
            self._schemas[name] = schema | {"$id": str(httpx2.URL(self.url + path).copy_with(userinfo=b""))}
        return self._schemas[name]

    def _request(self, method: str, path: str, body: Any, attempts: int) -> Any:
        for attempts_left in reversed(range(attempts)):
            try:
                answer = httpx2.request(method, self.url + path, json=body, headers=self._headers, timeout=60)
                if not attempts_left or answer.status_code not in (429, 502, 503, 504):
                    break
            except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as fault:
                if not attempts_left or not isinstance(fault, httpx2.NetworkError | httpx2.TimeoutException):
                    raise CouldNotTell(f"No answer from {self.url} ({type(fault).__name__}). Check --url.") from None
            time.sleep(2 ** (ATTEMPTS - 1 - attempts_left))
        try:
            if answer.is_success:
                return answer.json()
            error = answer.json()["error"]
            message = f"{error['message']} ({error['code']})"
        except (ValueError, LookupError, TypeError):
            raise CouldNotTell(
                f"{self.url} answered {answer.status_code}, and not as Raíz does. Check --url."
            ) from None
        if error["code"] == "EVAL_GATE_UNMET":
            raise Refused(message)
        raise ApiError(message, error["code"], error.get("details") or {})
