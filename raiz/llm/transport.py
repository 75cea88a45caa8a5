"""One attempt at a call, and what each way of failing means."""

import contextlib
import json
import re
from collections.abc import Mapping

import openai

from raiz.common.json import storable
from raiz.llm import chat_api, responses_api
from raiz.llm.calls import Call, ModelSays, Usage
from raiz.llm.errors import Failed, Failure, Outage, PassingFault, ProviderDown
from raiz.llm.provider import Provider

# Compatible servers each word these in their own way.
TOO_LONG = re.compile(r"context[_ ](length|size|window)|(prompt|input) is too long|request too large", re.IGNORECASE)
NO_QUOTA = re.compile(r"insufficient_quota|billing_(hard_limit|not_active)")
LONGEST_WAIT = 120


class Transport:
    def __init__(self, provider: Provider) -> None:
        self._api = responses_api if provider.is_openai else chat_api
        self._key = provider.api_key
        self._sdk = openai.AsyncOpenAI(
            base_url=provider.url,
            api_key=provider.api_key or "none",  # Left empty, the SDK would send the environment's key.
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),  # Its timeout is per read; the client times the whole call.
            http_client=openai.DefaultAioHttpClient(),
        )

    async def send(self, call: Call) -> tuple[ModelSays, Usage]:
        try:
            # The SDK's typed `create` costs twice the CPU of `post`.
            raw = await self._sdk.post(self._api.PATH, body=self._api.body(call), cast_to=bytes)
        except openai.APIStatusError as refusal:
            raise self._meaning(refusal, call.model) from None
        except openai.APIConnectionError:
            raise PassingFault from None
        try:
            answer: tuple[ModelSays, Usage] = self._api.read(json.loads(raw))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise PassingFault from None  # A proxy's page or an error, sent with a 200.
        return answer

    async def close(self) -> None:
        await self._sdk.close()

    def _meaning(self, refusal: openai.APIStatusError, model: str) -> Exception:
        status, said = refusal.status_code, refusal.response.text
        if status == 402 or NO_QUOTA.search(said):
            return ProviderDown(Outage.QUOTA, model)
        if status == 404 or refusal.code == "model_not_found":
            return ProviderDown(Outage.NOT_FOUND, model)
        if status in (401, 403):
            return ProviderDown(Outage.UNAUTHORIZED, model)
        if status == 413 or TOO_LONG.search(said):
            return Failed(Failure.CONTEXT_TOO_LONG)
        if status in (408, 409, 429) or status >= 500:
            return PassingFault(is_rate_limit=status == 429, retry_after=_retry_after(refusal.response.headers))
        message = refusal.message.replace(self._key, "…") if self._key else refusal.message
        return Failed(Failure.MODEL_ERROR, storable(message)[:500])


def _retry_after(headers: Mapping[str, str]) -> float:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            return min(LONGEST_WAIT, max(0, float(headers[header]) * unit))
    return 0
