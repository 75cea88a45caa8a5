"""The source of tool results that really calls a team's HTTP integrations. A call is never retried."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp

from raiz.common import json
from raiz.llm.calls import Allowance
from raiz.llm.errors import Failed, Failure
from raiz.runtime.addresses import PrivateAddress, send
from raiz.runtime.content import Tool
from raiz.runtime.http_template import BadArguments, ToolSecret, Unavailable, fill, without_secrets
from raiz.runtime.tools import ToolAnswer
from raiz.runtime.transcript import Contact

MAX_ANSWER_BYTES = 64 * 1024


@dataclass(frozen=True)
class Integrations:
    secrets: Mapping[str, ToolSecret]
    allowed_hosts: Collection[str]
    simulating: bool = False
    before_change: Callable[[], Awaitable[None]] | None = None  # Awaited before anything but a GET is sent.
    known_results = ()

    async def answer(self, tool: Tool, arguments: json.Json, contact: Contact, allowance: Allowance) -> ToolAnswer:
        if self.simulating and (tool.request is None or tool.in_simulation == "sample"):
            return ToolAnswer(tool.sample_result)
        if tool.request is None:
            raise Failed(Failure.TOOL_ERROR, f"{tool.name}: it has no address, and a sample never answers a contact")
        try:
            outgoing = fill(tool.request, arguments, contact, self.secrets)
        except BadArguments as fault:
            return ToolAnswer({"error": str(fault)}, refused="invalid_arguments")
        except Unavailable as missing:
            raise Failed(Failure.TOOL_ERROR, f"{tool.name}: {missing}") from None
        if self.before_change and tool.changes_data:
            await self.before_change()
        if self.simulating:
            outgoing.headers["X-Raiz-Simulation"] = "true"
        began = time.monotonic()
        try:
            async with asyncio.timeout(allowance.left):
                status, text = await send(tool.request.method, outgoing, self.allowed_hosts, MAX_ANSWER_BYTES)
        except TimeoutError:
            raise Failed(Failure.TIMEOUT, f"{tool.name}: no answer in time") from None
        except PrivateAddress:
            raise Failed(Failure.TOOL_ERROR, f"{tool.name}: private host, not in RAIZ_ALLOWED_TOOL_HOSTS") from None
        except (aiohttp.ClientError, OSError, ValueError, LookupError) as fault:
            # Only its type: its text may hold the URL, and so a secret.
            raise Failed(Failure.TOOL_ERROR, f"{tool.name}: {type(fault).__name__}") from None
        finally:
            allowance.spent += time.monotonic() - began
        if status >= 500:
            raise Failed(Failure.TOOL_ERROR, f"{tool.name}: HTTP {status}")
        result = self._read(text)
        return ToolAnswer(result if status < 300 else {"status": status, "body": result})

    def _read(self, answer: str | None) -> Any:
        if answer is None:
            # A cut answer could mislead the model, or end on half a secret.
            return {"error": f"The answer is larger than {MAX_ANSWER_BYTES // 1024} KB. Ask for less."}
        text = json.storable(answer)
        with contextlib.suppress(ValueError):
            text = json.dumps(json.loads(text))  # One spelling of each character, so that no escape hides a secret.
        text = without_secrets(text, self.secrets)
        with contextlib.suppress(ValueError):
            return json.loads(text)
        return text
