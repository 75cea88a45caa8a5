"""One attempt at a call, and what each way of failing means."""

import contextlib
import json
import os
import re
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp
import openai

from raiz.common.json import storable
from raiz.llm import chat_api, responses_api
from raiz.llm.calls import Call, ModelSays, Speech, Usage
from raiz.llm.errors import Failed, Failure, Outage, Passing, PassingFault, ProviderDown
from raiz.llm.provider import Provider

# Compatible servers each word these in their own way.
TOO_LONG = re.compile(r"context[_ ](length|size|window)|(prompt|input) is too long|request too large", re.IGNORECASE)
NO_QUOTA = re.compile(r"insufficient_quota|billing_(hard_limit|not_active)")
# The status that an error stands for when it comes inside a 200, as a failed response of the Responses API does.
STATUS_OF_CODE = {
    "rate_limit_exceeded": 429,
    "invalid_api_key": 401,
    "invalid_prompt": 400,
    "bio_policy": 400,
    "misalignment_policy_violation": 400,
    "data_residency_mismatch": 403,
}
# The SDK would send these to any provider, a workspace's own included.
AMBIENT_HEADERS = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS")
LONGEST_WAIT = 120
# Providers tell the format by the file's name.
AUDIO_ENDINGS = {"audio/mpeg": "mp3", "audio/mp4": "m4a", "audio/aac": "aac", "audio/amr": "amr", "audio/wav": "wav"}


class Transport:
    def __init__(self, provider: Provider) -> None:
        for name in AMBIENT_HEADERS:
            os.environ.pop(name, None)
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
            response = refusal.response
            raise self._meaning(call, response.status_code, refusal.body, _retry_after(response.headers)) from None
        except openai.APIConnectionError:
            raise PassingFault(Passing.UNREACHABLE) from None
        except aiohttp.ClientError:  # The SDK lets these through when what comes back is not HTTP.
            raise PassingFault(Passing.UNREADABLE) from None
        try:
            answer = json.loads(raw)
            if error := answer.get("error"):
                raise self._meaning(call, _status_of(error), error)
            said: tuple[ModelSays, Usage] = self._api.read(answer)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise PassingFault(Passing.UNREADABLE) from None  # Such as a proxy's page, sent with a 200.
        return said

    async def transcribe(self, speech: Speech) -> tuple[ModelSays, Usage]:
        media_type = speech.media_type.partition(";")[0].strip()
        file = (f"audio.{AUDIO_ENDINGS.get(media_type, 'ogg')}", speech.audio, media_type)
        try:
            heard = await self._sdk.audio.transcriptions.create(
                model=speech.model, file=file, language=speech.language or openai.omit
            )
            return ModelSays(storable(heard.text).strip()), Usage(1)
        except openai.APIStatusError as refusal:
            response = refusal.response
            raise self._meaning(speech, response.status_code, refusal.body, _retry_after(response.headers)) from None
        except openai.APIConnectionError:
            raise PassingFault(Passing.UNREACHABLE) from None
        except (aiohttp.ClientError, ValueError, TypeError, AttributeError):
            raise PassingFault(Passing.UNREADABLE) from None

    async def close(self) -> None:
        await self._sdk.close()

    def _meaning(self, call: Call | Speech, status: int, error: Any, retry_after: float = 0) -> Exception:
        said = str(error)
        if status == 402 or NO_QUOTA.search(said):
            return ProviderDown(Outage.QUOTA, call.model)
        if status == 404 or "model_not_found" in said:
            return ProviderDown(Outage.NOT_FOUND, call.model)
        if status in (401, 403):
            return ProviderDown(Outage.UNAUTHORIZED, call.model)
        if status == 413 or TOO_LONG.search(said):
            return Failed(Failure.CONTEXT_TOO_LONG)
        if status in (408, 409, 429) or status >= 500:
            return PassingFault(Passing.RATE_LIMITED if status == 429 else Passing.SERVER_ERROR, retry_after)
        message = f"HTTP {status}: {error.get('message', said) if isinstance(error, dict) else said}"
        return Failed(Failure.MODEL_ERROR, storable(message.replace(self._key, "…") if self._key else message)[:500])


def _status_of(error: Any) -> int:
    code = error.get("code") if isinstance(error, dict) else None
    return code if isinstance(code, int) and 400 <= code < 600 else STATUS_OF_CODE.get(str(code), 500)


def _retry_after(headers: Mapping[str, str]) -> float:
    spellings: list[Callable[[], float]] = [
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    ]
    for read in spellings:
        with contextlib.suppress(KeyError, ValueError, OverflowError):
            return min(LONGEST_WAIT, max(0, read()))
    return 0
