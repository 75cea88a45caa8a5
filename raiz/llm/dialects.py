"""Raíz's calls in pydantic-ai's terms, which speaks each provider's API."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import Any, cast

import httpx2
import openai
from pydantic_ai import messages as ai
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.anthropic import anthropic_model_profile
from pydantic_ai.profiles.google import google_model_profile
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from raiz.common.json import Json, as_text, dumps, storable
from raiz.llm.calls import Call, Entry, ModelSays, ToolRequest, ToolSays, Usage, UserSays, json_in, without_reasoning
from raiz.llm.compatible import CompatibleModel
from raiz.llm.provider import Provider

EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"]
# The SDKs would send these to any provider, a workspace's own included.
AMBIENT_HEADERS = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS")
ANTHROPIC_MAX_TOKENS = 20_000  # Its API needs a bound, and its SDK would stream the answer for a higher one.
SPELLED_OUT = "Answer with one JSON object that fits this JSON Schema, and nothing else:\n"


class SchemaMode(Enum):
    """How a model is told the shape of its answer."""

    ENFORCED = auto()  # By the API's own field.
    REPEATED = auto()  # In the prompt too, for a server that takes the field and ignores it.
    DESCRIBED = auto()  # In the prompt alone, for a server that refuses the field.


def openai_sdk(provider: Provider, http: httpx2.AsyncClient) -> openai.AsyncOpenAI:
    _forget_ambient_headers()
    key = provider.api_key or "none"  # Left empty, the SDK would send the environment's key.
    return openai.AsyncOpenAI(base_url=provider.url, api_key=key, max_retries=0, http_client=http)


def build_model(provider: Provider, name: str, http: httpx2.AsyncClient) -> Model:
    """Anthropic's and Google's SDKs are large, so each is imported only by a process that calls it."""
    if provider.preset.api == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        _forget_ambient_headers()
        key = provider.api_key or "none"
        client = AsyncAnthropic(base_url=provider.url, api_key=key, max_retries=0, http_client=http)
        return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client))
    if provider.preset.api == "gemini":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        google = GoogleProvider(base_url=provider.url, api_key=provider.api_key or "none", http_client=http)
        return GoogleModel(name, provider=google)
    sdk = openai_sdk(provider, http)
    if provider.kind == "azure":
        return OpenAIResponsesModel(name, provider=AzureProvider(openai_client=cast(Any, sdk)))
    if provider.kind == "openai":
        return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=sdk))
    return CompatibleModel(name, provider, sdk, http)


def efforts_of(provider: Provider, model: str) -> list[str]:
    """The reasoning efforts that a model takes. All of them where nothing is known, as on someone's own server."""
    profile: Json
    if provider.is_trial:
        return []
    if provider.kind == "anthropic":
        profile = dict(anthropic_model_profile(model) or {})
        lacks = {"minimal", *([] if profile.get("anthropic_supports_xhigh_effort") else ["xhigh"])}
    elif provider.kind == "gemini":
        profile = dict(google_model_profile(model) or {})
        levels = {level.lower() for level in profile.get("google_thinking_levels", EFFORTS)}
        lacks = {
            "xhigh",
            *(set(EFFORTS[1:]) - levels),
            *(["none"] if profile.get("google_supports_thinking_level") else []),
        }
    elif provider.preset.api == "responses" and model.startswith(("gpt-", "o1", "o3", "o4")):
        profile = dict(OpenAIProvider.model_profile(model) or {})
        lacks = set(EFFORTS) - set(profile.get("openai_reasoning_efforts", EFFORTS))
        lacks |= set() if profile.get("openai_supports_minimal_reasoning_effort") else {"minimal"}
    else:
        return EFFORTS
    lacks |= {"none"} if profile.get("thinking_always_enabled") else set()
    return [effort for effort in EFFORTS if effort not in lacks] if profile.get("supports_thinking") else []


def settings_for(provider: Provider, call: Call) -> ModelSettings:
    settings: Json = {}
    if provider.preset.api in ("responses", "anthropic"):
        # Writing to the cache costs extra, and what follows the clock would seldom be read back.
        settings["cache"] = {"messages": False}
    if provider.preset.api == "responses":
        settings["openai_store"] = False
    if provider.preset.api == "anthropic":
        settings["max_tokens"] = ANTHROPIC_MAX_TOKENS
    if effort := call.reasoning_effort:
        if provider.preset.api in ("responses", "chat"):
            settings["openai_reasoning_effort"] = effort
        else:
            settings["thinking"] = effort != "none" and effort
    if provider.max_reply_tokens and not call.schema:
        settings["max_tokens"] = provider.max_reply_tokens
    return cast(ModelSettings, settings)


def parameters_for(provider: Provider, call: Call, mode: SchemaMode) -> ModelRequestParameters:
    stable = call.system
    if call.schema and mode is not SchemaMode.ENFORCED:
        stable += f"\n\n{SPELLED_OUT}{dumps(call.schema)}"
    parts = [ai.InstructionPart(stable), ai.InstructionPart(call.situation, dynamic=True)]
    parts = [part for part in parts if part.content]
    if provider.preset.api == "chat":  # Many chat templates take only one system message.
        parts = [ai.InstructionPart("\n\n".join(part.content for part in parts))]
    parameters = ModelRequestParameters(
        instruction_parts=parts,
        # Strict would make every parameter of a team's schema required.
        function_tools=[
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters, strict=False
            )
            for tool in call.tools
        ],
    )
    if call.schema:
        parameters.output_mode = "prompted" if mode is SchemaMode.DESCRIBED else "native"
        parameters.output_object = OutputObjectDefinition(call.schema, name="answer", strict=True)
        parameters.prompted_output_template = False
    return parameters


def messages_for(provider: Provider, entries: Sequence[Entry]) -> list[ai.ModelMessage]:
    messages: list[ai.ModelMessage] = []
    calls: dict[str, ai.ToolCallPart] = {}
    for previous, entry in zip([None, *entries], entries, strict=False):
        match entry:
            case UserSays(text):
                if isinstance(previous, ToolSays) and provider.kind == "mistral":  # It refuses a user after a tool.
                    messages.append(ai.ModelResponse([ai.TextPart("…")]))
                messages.append(ai.ModelRequest([ai.UserPromptPart(text)]))
            case ToolSays(request_id, text):
                call = calls[request_id]
                messages.append(ai.ModelRequest([ai.ToolReturnPart(call.tool_name, text, call.tool_call_id)]))
            case ModelSays():
                messages.append(response := _as_response(entry))
                calls |= {one.id: part for one, part in zip(entry.tool_requests, response.tool_calls, strict=True)}
    return messages


def read(response: ai.ModelResponse, call: Call) -> tuple[ModelSays, Usage]:
    details = response.provider_details or {}
    reason = details.get("finish_reason")
    if response.finish_reason == "error" or reason in ("error", "failed", "cancelled", "queued", "in_progress"):
        raise ValueError("The answer did not finish.")  # As when a gateway loses its provider halfway.
    if not (response.parts or response.finish_reason):
        raise ValueError("This is no answer.")  # Google's SDK takes any JSON object for one.
    is_refusal = response.finish_reason == "content_filter"
    written = response.text or ""
    said = ModelSays(
        storable(as_text(details.get("refusal") or (json_in if call.schema else without_reasoning)(written))),
        [
            ToolRequest(one.tool_call_id, storable(one.tool_name), as_text(one.args or ""))
            for one in response.tool_calls
        ],
        is_cut_off=response.finish_reason == "length" or reason in ("incomplete", "content_filter"),
        is_refusal=is_refusal,
        native=response,
    )
    used = response.usage
    return said, Usage(1, used.input_tokens, used.cache_read_tokens, used.output_tokens, used.cache_write_tokens)


def _as_response(said: ModelSays) -> ai.ModelResponse:
    if isinstance(said.native, ai.ModelResponse) and len(said.native.tool_calls) == len(said.tool_requests):
        # Its reasoning and signatures go back untouched, and its calls as the turn mended them.
        mended = iter(said.tool_requests)
        parts = [
            replace(cast(Any, part), tool_name=(one := next(mended)).name, args=one.arguments)
            if isinstance(part, ai.ToolCallPart)
            else part
            for part in said.native.parts
        ]
        return replace(said.native, parts=parts)
    # Mistral takes only ids of nine letters or digits, and everyone takes those.
    calls = [ai.ToolCallPart(one.name, one.arguments, _digest(one.id)[:9]) for one in said.tool_requests]
    return ai.ModelResponse([*([ai.TextPart(said.text)] if said.text else []), *calls])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _forget_ambient_headers() -> None:
    for name in AMBIENT_HEADERS:
        os.environ.pop(name, None)
