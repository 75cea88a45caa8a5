"""Requests and answers are checked against the SDK's own types, since the transport skips them."""

import pytest
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from openai.types.shared import ChatModel
from pydantic import TypeAdapter

from raiz.llm import chat_api, responses_api
from raiz.llm.calls import Call, ModelSays, ToolRequest, ToolSays, ToolSpec, Usage, UserSays
from raiz.llm.errors import Failed, ProviderDown
from raiz.llm.provider import DEFAULT_ALIASES, Provider
from tests.scripted_model import Raw

SLOTS = ToolRequest("call_1", "cupos", '{"sede": "Sur"}')
WHOLE_CALL = Call(
    "gpt",
    "Agendas citas.",
    [UserSays("Hola"), ModelSays("Busco.", [SLOTS]), ToolSays("call_1", "[]"), ModelSays("No hay."), UserSays("Ya")],
    [ToolSpec("cupos", "Cupos libres", {"type": "object", "properties": {}})],
    {"type": "object", "properties": {}, "required": [], "additionalProperties": False},
    "low",
)
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "opaque"}
FUNCTION_CALL = {"type": "function_call", "call_id": SLOTS.id, "name": SLOTS.name, "arguments": SLOTS.arguments}


def known_to(sdk_type, body):
    """The body, less whatever the type does not declare. Its lists are only validated as they are read."""

    def read(value):
        if isinstance(value, dict):
            return {name: read(part) for name, part in value.items()}
        return [read(part) for part in value] if hasattr(value, "__iter__") and not isinstance(value, str) else value

    adapter = TypeAdapter(sdk_type)
    return read(adapter.validate_python(body))


def chat_answer(finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}
    answer = {"id": "c", "object": "chat.completion", "created": 1, "model": "gpt", "choices": [choice]}
    answer["usage"] = usage | {"prompt_tokens_details": {"cached_tokens": 5}}
    return ChatCompletion.model_validate(answer).to_dict()


def response(*output, **fields):
    usage = {
        "input_tokens": 9,
        "input_tokens_details": {"cached_tokens": 5, "cache_write_tokens": 0},
        "output_tokens": 2,
        "output_tokens_details": {"reasoning_tokens": 1},
        "total_tokens": 11,
    }
    settings = {"model": "gpt", "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    answer = {"id": "r", "object": "response", "created_at": 1, "status": "completed", "output": list(output)}
    return Response.model_validate(answer | settings | {"usage": usage, "error": None} | fields).to_dict()


def message(text, phase="final_answer"):
    part = text if isinstance(text, dict) else {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [part], "phase": phase}


@pytest.fixture
def as_openai(monkeypatch):
    monkeypatch.setattr(Provider, "is_openai", True)


@pytest.mark.parametrize(
    ("api", "sdk_type"),
    [(chat_api, CompletionCreateParamsNonStreaming), (responses_api, ResponseCreateParamsNonStreaming)],
)
def test_a_request_holds_only_what_the_sdk_declares(api, sdk_type):
    assert known_to(sdk_type, api.body(WHOLE_CALL)) == api.body(WHOLE_CALL)


def test_what_is_not_set_is_left_out_and_nothing_is_stored_at_openai():
    bare = Call("gpt", "Agendas citas.", [ModelSays("")])
    assert set(chat_api.body(bare)) == {"model", "messages"}
    assert chat_api.body(bare)["messages"][1] == {"role": "assistant", "content": ""}
    assert responses_api.body(bare) == {"model": "gpt", "input": chat_api.body(bare)["messages"][:1], "store": False}


def test_the_default_models_are_ones_that_the_sdk_knows():
    assert set(DEFAULT_ALIASES.values()) <= set(ChatModel.__args__)


@pytest.mark.parametrize(
    ("url", "is_openai"),
    [("", True), ("https://eu.api.openai.com/v1", True), ("https://api.openai.com.example/v1", False)],
)
def test_only_openai_gets_the_responses_api(url, is_openai):
    assert Provider(base_url=url).is_openai == is_openai


def test_a_chat_completion_is_read():
    call = {"id": SLOTS.id, "type": "function", "function": {"name": SLOTS.name, "arguments": SLOTS.arguments}}
    answer = chat_answer("tool_calls", content="Bus\0co", tool_calls=[call])
    assert chat_api.read(answer) == (ModelSays("Bus\ufffdco", [SLOTS]), Usage(1, 9, 5, 2))


def test_a_compatible_servers_parts_are_read_without_the_reasoning():
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hola"}]
    assert chat_api.read({"choices": [{"message": {"content": parts}}]}) == (ModelSays("Hola", []), Usage(1))


def test_a_response_is_read_without_its_commentary_and_goes_back_whole(complete, model, as_openai):
    output = [REASONING, message("Voy a buscar.", "commentary"), FUNCTION_CALL]
    model.agent = [Raw(200, response(*output)), Raw(200, response(message("Hay cupo.")))]
    said = complete()
    assert (said.text, said.tool_requests) == ("", [SLOTS])
    assert complete(Call("agent", "", [said, ToolSays(SLOTS.id, "[]")])).text == "Hay cupo."
    assert model.requests[1]["input"][1:-1] == output
    assert responses_api.read(response())[1] == Usage(1, 9, 5, 2)


def test_a_refusal_is_the_models_text():
    assert chat_api.read(chat_answer(refusal="No puedo."))[0].text == "No puedo."
    assert responses_api.read(response(message({"type": "refusal", "refusal": "No puedo."})))[0].text == "No puedo."


@pytest.mark.parametrize(("chat", "responses"), [("length", "max_output_tokens"), ("content_filter", "content_filter")])
def test_a_cut_off_answer_is_marked(chat, responses):
    assert chat_api.read(chat_answer(chat, content="Hay"))[0].is_cut_off
    cut = response(message("Hay"), status="incomplete", incomplete_details={"reason": responses})
    assert responses_api.read(cut)[0].is_cut_off


@pytest.mark.parametrize(
    ("code", "raised"), [("invalid_prompt", Failed), ("bio_policy", Failed), ("data_residency_mismatch", ProviderDown)]
)
def test_a_failed_response_that_no_retry_mends_is_asked_for_once(complete, model, as_openai, code, raised):
    model.agent = Raw(200, response(status="failed", error={"code": code, "message": "No."}))
    with pytest.raises(raised):
        complete()
    assert len(model.requests) == 1


@pytest.mark.parametrize("code", ["server_error", "rate_limit_exceeded"])
def test_a_response_that_failed_in_passing_is_asked_for_again(complete, model, as_openai, code):
    failed = response(status="failed", error={"code": code, "message": "Later."})
    model.agent = [Raw(200, failed), Raw(200, response(message("Hola")))]
    assert complete().text == "Hola"
