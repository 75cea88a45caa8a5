"""One attempt at a call on one connection, and what each way of failing means."""

import contextlib
import json
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import aiohttp
import genai_prices.data_snapshot
import httpx2
import openai
from openai.resources.chat import AsyncChat
from openai.resources.chat.completions import AsyncCompletions
from openai.resources.responses import AsyncResponses
from openai.types.chat import ChatCompletion
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, ContentFilterError, ModelConnectionError, ModelHTTPError, UserError
from pydantic_ai.models import Model

from raiz.common.json import Json, storable
from raiz.llm import dialects
from raiz.llm.calls import Call, ModelSays, Speech, Usage
from raiz.llm.dialects import SchemaMode
from raiz.llm.errors import Failed, Failure, Outage, Passing, PassingFault, ProviderDown
from raiz.llm.provider import Provider

MAX_RESPONSE_BYTES = 4 * 2**20
LONGEST_WAIT = 120
# Providers each word these in their own way.
FLAGGED = re.compile(
    r"flagged|moderation|guardrail|request blocked|refusal|policy_violation|content_filter", re.IGNORECASE
)
BAD_SAMPLE = re.compile(r"tool_use_failed|json_validate_failed|output_parse_failed")
TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|(prompt|input) is too long|request too large|input token count", re.IGNORECASE
)
NO_QUOTA = re.compile(r"insufficient_quota|billing_(hard_limit|not_active)|credit balance is too low")
NO_SCHEMAS = re.compile(r"response_format|json_schema|output_config\.format|structured output|json mode", re.IGNORECASE)
# The status that an error stands for when it comes inside a 200, as a failed response of the Responses API does.
STATUS_OF_CODE = {
    "rate_limit_exceeded": 429,
    "invalid_api_key": 401,
    "invalid_prompt": 400,
    "bio_policy": 400,
    "misalignment_policy_violation": 400,
    "data_residency_mismatch": 403,
}
# Providers tell the format by the file's name.
AUDIO_ENDINGS = {"audio/mpeg": "mp3", "audio/mp4": "m4a", "audio/aac": "aac", "audio/amr": "amr", "audio/wav": "wav"}
WORD_OR_MARKS = re.compile(r"\w+|[^\w\s]+")
# What is left of a prompt that Ollama cut: its whole context or half of it, give or take a few tokens.
OLLAMA_CUTS = {2**power + slack for power in range(10, 20) for slack in range(-1, 4)}
SMALLEST_CONTEXT = 1000  # Tokens. A lower count is a server that counts badly, not a full context.


def warm_up() -> None:
    """The libraries load these at first use. A process that forks workers does it once, for all of them."""
    _resources = AsyncChat, AsyncCompletions, AsyncResponses
    ChatCompletion.model_rebuild()
    with contextlib.suppress(LookupError):  # Looking an address up compiles the patterns of the table of prices.
        genai_prices.data_snapshot.get_snapshot().find_provider(None, None, "unknown")


class Transport:
    """Models are named here as the provider names them."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        # This timeout is per read. The client times the whole call.
        self._http = _GuardedHttp(
            timeout=httpx2.Timeout(3600, connect=10), verify=_trusted_authorities(provider.url.startswith("https:"))
        )
        self._models: dict[str, Model] = {}
        self._schema_modes: dict[str, SchemaMode] = {}

    def load(self, model: str) -> None:
        """May import an SDK, which takes long enough to be kept off a call's clock."""
        if model not in self._models:
            self._models[model] = built = dialects.build_model(self.provider, model, self._http)
            is_enforced = built.profile.get("supports_json_schema_output")
            self._schema_modes[model] = SchemaMode.ENFORCED if is_enforced else SchemaMode.DESCRIBED

    async def send(self, call: Call) -> tuple[ModelSays, Usage]:
        self.load(call.model)
        mode = self._schema_modes[call.model]
        try:
            said, usage = await self._request(call, mode)
        except Failed as refusal:
            if not (call.schema and mode is not SchemaMode.DESCRIBED and NO_SCHEMAS.search(refusal.detail)):
                raise
            self._schema_modes[call.model] = SchemaMode.DESCRIBED
            return await self.send(call)
        if self.provider.preset.api == "chat" and self._lost_its_start(call, usage):
            raise Failed(Failure.CONTEXT_TOO_LONG, f"the server read only {usage.input_tokens} tokens")
        if call.schema and self._schema_modes[call.model] is SchemaMode.ENFORCED and _ignores(call.schema, said):
            self._schema_modes[call.model] = SchemaMode.REPEATED  # For the next try, and for the calls after it.
        return said, usage

    async def transcribe(self, speech: Speech) -> tuple[ModelSays, Usage]:
        if not self.provider.preset.can_transcribe:
            raise ProviderDown(Outage.NOT_FOUND, speech.model)
        media_type = speech.media_type.partition(";")[0].strip()
        file = (f"audio.{AUDIO_ENDINGS.get(media_type, 'ogg')}", speech.audio, media_type)
        with self._explaining(speech.model):
            heard = await dialects.openai_sdk(self.provider, self._http).audio.transcriptions.create(
                model=speech.model, file=file, language=speech.language or openai.omit
            )
            return ModelSays(storable(heard.text).strip()), Usage(1)

    async def list_models(self) -> list[str]:
        key = self.provider.api_key or "none"
        bearer = {"Authorization": f"Bearer {key}"}
        path, headers = {
            "anthropic": ("/v1/models?limit=1000", bearer | {"anthropic-version": "2023-06-01"}),
            "gemini": ("/v1beta/models?pageSize=1000", {"x-goog-api-key": key}),
        }.get(self.provider.preset.api, ("/models", bearer))
        with self._explaining(""):
            response = await self._http.get(self.provider.url + path, headers=headers)
            if not response.is_success:
                raise self._meaning("", response.status_code, response.text, response.headers)
            listed = response.json()
            names = [one.get("id") or one["name"] for one in listed.get("data") or listed.get("models") or []]
            return sorted({storable(name).removeprefix("models/") for name in names})

    async def close(self) -> None:
        await self._http.aclose()

    async def _request(self, call: Call, mode: SchemaMode) -> tuple[ModelSays, Usage]:
        messages = dialects.messages_for(self.provider, call.entries)
        with self._explaining(call.model):
            try:
                response = await model_request(
                    self._models[call.model],
                    messages,
                    model_settings=dialects.settings_for(self.provider, call),
                    model_request_parameters=dialects.parameters_for(self.provider, call, mode),
                    instrument=False,
                )
            except ContentFilterError:
                return ModelSays("", is_refusal=True), Usage(1)
            return dialects.read(response, call)

    def _lost_its_start(self, call: Call, usage: Usage) -> bool:
        """Ollama drops the start of a prompt that does not fit, and answers as if it had read it all."""
        read = usage.input_tokens + usage.cached_tokens * (usage.cached_tokens > usage.input_tokens)
        if read < SMALLEST_CONTEXT:
            return False
        if self.provider.kind == "ollama" and read in OLLAMA_CUTS:
            return True
        texts = [call.whole_system, *(entry.text for entry in call.entries)]
        # A word or a run of marks is a token at least. Ordinary prompts pass the first test, and are not counted.
        return sum(map(len, texts)) > 4.5 * read and 0.8 * sum(len(WORD_OR_MARKS.findall(one)) for one in texts) > read

    @contextlib.contextmanager
    def _explaining(self, model: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise self._explain(model, error) from None

    def _explain(self, model: str, error: BaseException) -> BaseException:
        """Each SDK wraps what went wrong in errors of its own."""
        causes = [error]
        while causes[-1].__cause__:
            causes.append(causes[-1].__cause__)
        if ours := next((one for one in causes if isinstance(one, Failed | PassingFault | ProviderDown)), None):
            return ours
        if isinstance(error, ModelHTTPError):
            return self._meaning(model, error.status_code, error.body, error.headers or {})
        if isinstance(error, openai.APIStatusError):
            return self._meaning(model, error.status_code, error.body, error.response.headers)
        if isinstance(error, UserError):  # pydantic-ai knows that the model would refuse this.
            return Failed(Failure.MODEL_ERROR, str(error)[:500])
        if isinstance(error, ModelConnectionError | openai.APIConnectionError | httpx2.TransportError):
            return PassingFault(Passing.UNREACHABLE)
        if isinstance(
            error, AgentRunError | aiohttp.ClientError | ValueError | LookupError | TypeError | AttributeError
        ):
            return PassingFault(Passing.UNREADABLE)
        return error

    def _meaning(self, model: str, status: int, error: Any, headers: Mapping[str, str]) -> Exception:
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            error = json.loads(error)
        error = error.get("error", error) if isinstance(error, dict) else error
        said, key = str(error), self.provider.api_key
        message = f"HTTP {status}: {error.get('message', said) if isinstance(error, dict) else said}"
        refused = Failed(Failure.MODEL_ERROR, storable(message.replace(key, "…") if key else message)[:500])
        # These two come first, because their errors quote the conversation, which may hold any of the words below.
        if status == 400 and BAD_SAMPLE.search(said):
            return PassingFault(Passing.UNREADABLE)
        if status in (400, 403) and FLAGGED.search(said):
            return refused
        if status == 402 or NO_QUOTA.search(said):
            return ProviderDown(Outage.QUOTA, model)
        if status == 404 or "model_not_found" in said:
            return ProviderDown(Outage.NOT_FOUND, model)
        if status in (401, 403) or "API_KEY_INVALID" in said:
            return ProviderDown(Outage.UNAUTHORIZED, model)
        if status == 413 or TOO_LONG.search(said):
            return Failed(Failure.CONTEXT_TOO_LONG)
        if status in (408, 409, 429) or status >= 500:
            return PassingFault(Passing.RATE_LIMITED if status == 429 else Passing.SERVER_ERROR, _retry_after(headers))
        return refused


class _GuardedHttp(openai.DefaultAioHttpClient):
    """What every SDK sends through. It follows no redirect, which could take a key to another address."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        options.update(stream=True, follow_redirects=False)
        response = await super().send(request, **options)
        body = bytearray()
        try:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    raise Failed(Failure.MODEL_ERROR, f"the answer is larger than {MAX_RESPONSE_BYTES // 2**20} MB")
        finally:
            await response.aclose()
        status, content = 404 if response.is_redirect else response.status_code, bytes(body)
        headers = {name: value for name, value in response.headers.items() if name.startswith("retry-after")}
        if response.is_success:
            try:
                if error := json.loads(content).get("error"):
                    status, content = _status_of(error), json.dumps({"error": error}).encode()
            except (ValueError, AttributeError, RecursionError):
                raise PassingFault(Passing.UNREADABLE) from None  # Such as a proxy's page, sent with a 200.
            headers["content-type"] = "application/json"
        return httpx2.Response(status, headers=headers, content=content, request=request)


@cache
def _trusted_authorities(is_https: bool) -> ssl.SSLContext:
    """Reading them costs as much CPU as twenty calls, so plain HTTP gets a context that trusts none."""
    return httpx2.create_ssl_context() if is_https else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _ignores(schema: Json, said: ModelSays) -> bool:
    try:
        return set(json.loads(said.text)) != set(schema.get("properties", {}))
    except (ValueError, TypeError, RecursionError):
        return not (said.is_cut_off or said.is_refusal)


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
