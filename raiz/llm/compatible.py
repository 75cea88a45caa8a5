"""Chat Completions, as the servers that call themselves compatible really speak it."""

import json
from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletion
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from raiz.common.json import Json, as_text
from raiz.llm.provider import Provider

# Tags that no text holds. pydantic-ai would also cut at a tag that a judge quotes inside its JSON.
NO_THINKING_TAGS = ("<\0>", "</\0>")
# Nothing is assumed from a model's name, since a compatible server may call any model anything.
COMPATIBLE = OpenAIModelProfile(
    supports_json_schema_output=True,
    supports_json_object_output=True,
    openai_chat_supports_max_completion_tokens=False,
    context_window=None,
    thinking_tags=NO_THINKING_TAGS,
)
DEEPSEEK = OpenAIModelProfile(
    supports_json_schema_output=False,
    thinking_enabled_by_default=True,
    openai_chat_thinking_field="reasoning_content",
    openai_chat_send_back_thinking_parts="field",
    openai_chat_thinking_requires_field_on_tool_calls=True,
)
FINISH_REASONS = {"length": "length", "model_length": "length", "content_filter": "content_filter"}
SDK_OPTIONS = ("timeout", "extra_headers", "extra_body")


class CompatibleModel(OpenAIChatModel):
    """pydantic-ai writes the request and reads the answer, and `_post` carries them.

    The SDK's own `create` walks both through its types, which doubles the CPU of a call.
    """

    def __init__(self, name: str, provider: Provider, sdk: openai.AsyncOpenAI, http: httpx2.AsyncClient) -> None:
        profile = COMPATIBLE | DEEPSEEK if provider.kind == "deepseek" else COMPATIBLE
        self._http, self._url = http, httpx2.URL(f"{provider.url}/chat/completions")
        self._headers = {
            "Authorization": f"Bearer {sdk.api_key}",
            "Content-Type": "application/json",
            "User-Agent": sdk.user_agent,
        }
        sdk.chat.completions.create = self._post  # type: ignore[method-assign, assignment]
        super().__init__(
            name, provider=OpenAICompatibleProvider("openai", openai_client=sdk, profile=lambda _: profile)
        )

    def validate_completion(self, response: ChatCompletion) -> Any:
        return response  # `_post` has.

    async def _post(self, **fields: Any) -> ChatCompletion:
        body = {name: value for name, value in fields.items() if value and name not in SDK_OPTIONS}
        body.pop("tool_choice", None)  # It is always "auto", the default.
        request = httpx2.Request("POST", self._url, headers=self._headers, content=json.dumps(body))
        request.extensions["timeout"] = self._http.timeout.as_dict()
        response = await self._http.send(request)
        if not response.is_success:
            raise ModelHTTPError(response.status_code, self.model_name, response.text, headers=response.headers)
        return ChatCompletion.model_validate(_in_openai_shape(response.json()))


def _in_openai_shape(answer: Json) -> Json:
    """Keeps what Raíz reads, and fills in what OpenAI's types require and other servers leave out."""
    choice = answer["choices"][0]
    if choice.get("finish_reason") == "error":  # A gateway lost its provider halfway through the text.
        raise ValueError("The answer did not finish.")
    message = choice["message"] | {"role": "assistant", "annotations": None, "audio": None, "function_call": None}
    if isinstance(parts := message.get("content"), list):  # The model's reasoning may be among them.
        message["content"] = "".join(part["text"] for part in parts if part["type"] == "text")
    for call in message.get("tool_calls") or []:
        call.update(id=call.get("id") or "", type="function")
        call["function"]["arguments"] = as_text(call["function"]["arguments"])
    used = answer.get("usage") or {}
    prompt = used.get("prompt_tokens") or 0
    # Gemini counts its thinking only in the total.
    written = max(used.get("completion_tokens") or 0, (used.get("total_tokens") or 0) - prompt)
    usage = {"prompt_tokens": prompt, "completion_tokens": written, "total_tokens": prompt + written}
    return {
        "id": "",
        "object": "chat.completion",
        "created": 0,
        "model": "",
        "choices": [
            {"index": 0, "message": message, "finish_reason": FINISH_REASONS.get(choice.get("finish_reason"), "stop")}
        ],
        "usage": usage | {"prompt_tokens_details": used.get("prompt_tokens_details")},
    }
