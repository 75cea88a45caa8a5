import time
from typing import Any

import click
import httpx2

ATTEMPTS = 6


class CouldNotTell(click.ClickException):
    exit_code = 2


class Refused(click.ClickException):
    """The gate said no."""

    exit_code = 1


class Server:
    """A Raíz server's API."""

    def __init__(self, url: str, key: str) -> None:
        self.url = url.rstrip("/").removesuffix("/v1/raiz")
        self._headers = {"Authorization": f"Bearer {key.strip()}"}

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """Only reads are tried again: a run survives a restart of the server, and must not be started twice."""
        for attempts_left in reversed(range(ATTEMPTS if method == "GET" else 1)):
            try:
                answer = httpx2.request(
                    method, f"{self.url}/v1/raiz{path}", json=body, headers=self._headers, timeout=60
                )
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
            refusal = Refused if error["code"] == "EVAL_GATE_UNMET" else CouldNotTell
        except (ValueError, LookupError, TypeError):
            raise CouldNotTell(
                f"{self.url} answered {answer.status_code}, and not as Raíz does. Check --url."
            ) from None
        raise refusal(f"{error['message']} ({error['code']})")
