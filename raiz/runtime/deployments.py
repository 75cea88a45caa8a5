"""The line to a team's own test deployment: guarded as a tool's is, and never retried."""

import asyncio
import socket
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import aiohttp
from yarl import URL

from raiz.common import json
from raiz.llm.calls import Allowance
from raiz.llm.client import working_on
from raiz.llm.errors import Failed, Failure, Outage, ProviderDown
from raiz.runtime.addresses import PrivateAddress, send
from raiz.runtime.content import Endpoint
from raiz.runtime.http_template import Outgoing, ToolSecret, Unavailable, fill, without_secrets
from raiz.runtime.transcript import Contact

MAX_ANSWER_BYTES = 4 * 2**20
MAX_IN_FLIGHT = 4  # A test deployment is often one small process.
MAX_TIMEOUTS = 8  # With no answer between. That many are an outage.
QUOTED_LENGTH = 200
# Answers that are about the deployment, not about one message. A proxy gives the last two for a process that is gone.
OUTAGES = {
    401: Outage.ENDPOINT_UNAUTHORIZED,
    403: Outage.ENDPOINT_UNAUTHORIZED,
    404: Outage.ENDPOINT_UNAVAILABLE,
    502: Outage.ENDPOINT_UNAVAILABLE,
    503: Outage.ENDPOINT_UNAVAILABLE,
}


@dataclass
class Deployments:
    """The requests of one run, or of one turn in the test chat."""

    secrets: Mapping[str, ToolSecret]
    allowed_hosts: Collection[str]
    turn_timeout: float
    sessions: dict[str, str] = field(default_factory=dict)  # A deployment's own id for each of our conversations.
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MAX_IN_FLIGHT))
    _releases: dict[str, str] = field(default_factory=dict)  # By address, the first one that an answer named.
    _timed_out: list[object] = field(default_factory=list)  # Since the last answer: what each was `working_on`.

    def is_in_doubt(self, item_id: object) -> bool:
        """Whether a request for this item timed out, and the deployment has answered nothing since."""
        return item_id in self._timed_out

    async def post(self, endpoint: Endpoint, contact: Contact, allowance: Allowance, body: json.Json) -> str:
        """The text of a 2xx answer. Raises Failed for this request's faults, and ProviderDown for the deployment's."""
        outgoing = self._filled(endpoint, contact)
        return await self._exchange("POST", replace(outgoing, body=body | (outgoing.body or {})), allowance)

    async def get(self, endpoint: Endpoint, contact: Contact, allowance: Allowance, beside: URL) -> str:
        """As `post`, for an address relative to the endpoint's."""
        outgoing = self._filled(endpoint, contact)
        return await self._exchange("GET", replace(outgoing, url=outgoing.url.join(beside), body=None), allowance)

    def require_release(self, endpoint: Endpoint, named: str | None) -> None:
        """A run proves one release: the content's or, if that gives none, the first to answer."""
        if named and named != (expected := endpoint.release or self._releases.setdefault(endpoint.url, named)):
            raise ProviderDown(Outage.OTHER_RELEASE, f"{self.quoted(named)} ≠ {self.quoted(expected)}")

    def hidden(self, value: Any) -> Any:
        """Without any secret that the deployment echoed."""
        if isinstance(value, dict):
            return {self.hidden(name): self.hidden(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self.hidden(part) for part in value]
        return without_secrets(value, self.secrets) if isinstance(value, str) else value

    def quoted(self, answer: str) -> str:
        return "«" + " ".join(without_secrets(answer, self.secrets)[: 10 * QUOTED_LENGTH].split())[:QUOTED_LENGTH] + "»"

    def _filled(self, endpoint: Endpoint, contact: Contact) -> Outgoing:
        try:
            outgoing = fill(endpoint.request, {}, contact, self.secrets)
        except (Unavailable, ValueError) as fault:
            cause = str(fault) if isinstance(fault, Unavailable) else "the address is not valid"
            raise ProviderDown(Outage.ENDPOINT_NOT_ALLOWED, cause) from None
        return replace(outgoing, headers=outgoing.headers | {"X-Raiz-Simulation": "true"})

    async def _exchange(self, method: str, outgoing: Outgoing, allowance: Allowance) -> str:
        async with self._slots:
            began = time.monotonic()
            try:
                async with asyncio.timeout(allowance.left):
                    status, text = await send(method, outgoing, self.allowed_hosts, MAX_ANSWER_BYTES)
            except (aiohttp.ClientError, OSError, ValueError, LookupError) as fault:
                raise self._meaning_of(fault, outgoing.url.raw_host or "", allowance) from None
            finally:
                allowance.spent += time.monotonic() - began
        if status in OUTAGES:  # Not quoted: this is kept on the run, where erasing a conversation does not reach.
            raise ProviderDown(OUTAGES[status], f"HTTP {status}")
        self._timed_out.clear()
        if text is None:
            raise Failed(Failure.ENDPOINT_ERROR, f"HTTP {status}, more than {MAX_ANSWER_BYTES // 2**20} MB")
        if not 200 <= status < 300:
            raise Failed(Failure.ENDPOINT_ERROR, f"HTTP {status}: {self.quoted(json.storable(text))}")
        return json.storable(text)

    def _meaning_of(self, fault: Exception, host: str, allowance: Allowance) -> Exception:
        """Only the fault's type is told: its text may hold the URL, and so a secret."""
        if isinstance(fault, PrivateAddress):
            return ProviderDown(Outage.ENDPOINT_NOT_ALLOWED, f"{host} is private, and not in RAIZ_ALLOWED_TOOL_HOSTS")
        if isinstance(fault, TimeoutError):
            self._timed_out.append(working_on.get())
            if len(self._timed_out) >= MAX_TIMEOUTS:
                return ProviderDown(Outage.ENDPOINT_UNAVAILABLE, f"{MAX_TIMEOUTS} requests in a row had no answer")
            return Failed(Failure.TIMEOUT, f"the test deployment gave no answer in {allowance.seconds:g} s")
        if isinstance(fault, aiohttp.ClientConnectorError | socket.gaierror):
            return ProviderDown(Outage.ENDPOINT_UNAVAILABLE, f"{host}: {type(fault).__name__}")
        return Failed(Failure.ENDPOINT_ERROR, f"the answer broke off, or was not HTTP: {type(fault).__name__}")
