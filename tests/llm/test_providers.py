"""What each provider does in its own way, against a stand-in that does so too."""

import asyncio
import json
import threading
import time
from dataclasses import replace

import pytest
from openai.types.shared import ChatModel

from raiz.llm.calls import Allowance, Call, ModelSays, Speech, ToolRequest, ToolSays, Usage, UserSays
from raiz.llm.client import ModelClient
from raiz.llm.dialects import EFFORTS, efforts_of
from raiz.llm.errors import Failed, ProviderDown
from raiz.llm.lineup import Lineup
from raiz.llm.probe import OPENING_HOURS, Mood, listed_models, probe
from raiz.llm.provider import DEFAULT_ALIASES, Provider
from raiz.llm.structured import Answer, ask
from raiz.llm.transport import MAX_RESPONSE_BYTES
from tests.llm import stand_ins
from tests.llm.stand_ins import KEY, REPLY, completion, message, refused, response
from tests.scripted_model import Raw

GPT, CLAUDE, GEMINI = "gpt-6.1-terra", "claude-sonnet-5-5", "gemini-3-pro-preview"
NATIVE = [("openai", GPT), ("azure", GPT), ("anthropic", CLAUDE), ("gemini", GEMINI)]
MODEL_OF = dict(NATIVE)
HELLO = Call("", "Agendas citas.", [UserSays("Hola")], situation="Son las 10:00.")


@pytest.fixture(autouse=True)
def _retry_at_once(monkeypatch):
    monkeypatch.setattr("raiz.llm.client.FIRST_WAIT", 0.001)


class Connected:
    def __init__(self, server, kind, **fields):
        self.seen, self.model = server.seen, MODEL_OF.get(kind, "small")
        self.provider = Provider(**{"kind": kind, "base_url": server.url, "api_key": KEY, "model": self.model} | fields)

    def run(self, work):
        async def with_client():
            async with ModelClient(Lineup.of(self.provider)) as client:
                try:
                    return await work(client)
                finally:
                    self.used = client.take_usage().get(self.model)

        return asyncio.run(with_client())

    def complete(self, call=HELLO, **changes):
        return self.run(lambda client: client.complete(replace(call, model=self.model, **changes), Allowance(60)))


@pytest.fixture
def connect(serving):
    """`connect(kind, answer)`: the answer is a stand-in, or what to say in turn. By default, the kind's stand-in."""

    def to(kind, *answers, **fields):
        script = list(answers) or [getattr(stand_ins, kind)]

        def answer(request):
            given = script.pop(0) if len(script) > 1 else script[0]
            return given(request) if callable(given) else given

        return Connected(serving(answer), kind, **fields)

    return to


@pytest.mark.parametrize(
    ("kind", "stand_in"),
    [
        *((kind, kind) for kind in ("openai", "azure", "anthropic", "gemini", "deepseek", "mistral")),
        *(("compatible", name) for name in ("vllm", "anthropic_compatible", "gemini_compatible", "mistral")),
    ],
)
def test_tools_a_history_a_schema_and_a_long_prompt_all_work(connect, kind, stand_in):
    findings = asyncio.run(probe(Lineup.of(connect(kind, getattr(stand_ins, stand_in)).provider)))
    assert [(one.ability, one.problem, one.detail) for one in findings] == [
        (ability, "", "") for ability in ("tools", "history", "schema", "long_prompt")
    ]


@pytest.mark.parametrize("kind", [*MODEL_OF, "compatible"])
def test_a_provider_lists_its_models_and_a_wrong_key_is_an_outage(connect, kind):
    assert asyncio.run(listed_models(connect(kind).provider)) == ["large", "small"]
    wrong = connect(kind, api_key="wrong")
    for work in (wrong.complete, lambda: asyncio.run(listed_models(wrong.provider))):
        with pytest.raises(ProviderDown, match="MODEL_UNAUTHORIZED"):
            work()


@pytest.mark.parametrize("kind", [*MODEL_OF, "compatible"])
def test_a_rate_limit_a_server_error_and_a_proxys_page_are_retried_once_each(connect, kind):
    faults = [refused(429, "Slow down."), refused(529, "Overloaded."), Raw(200, "<html>"), {"unexpected": True}]
    server = connect(kind, *faults, getattr(stand_ins, kind))
    assert (server.complete().text, len(server.seen), server.used.calls) == (REPLY, 5, 1)


@pytest.mark.parametrize("kind", [*MODEL_OF, "compatible"])
def test_a_key_does_not_follow_a_redirect(connect, serving, kind):
    elsewhere = serving(stand_ins.compatible)
    with pytest.raises(ProviderDown, match="MODEL_NOT_FOUND"):
        connect(kind, Raw(307, headers={"Location": elsewhere.url})).complete()
    assert elsewhere.seen == []


@pytest.mark.parametrize("kind", [*MODEL_OF, "compatible"])
def test_an_answer_past_the_limit_fails_that_call_at_once(connect, kind):
    server = connect(kind, completion(content="a" * MAX_RESPONSE_BYTES))
    with pytest.raises(Failed) as caught:
        server.complete()
    assert (caught.value.detail, len(server.seen)) == ("the answer is larger than 4 MB", 1)


@pytest.mark.parametrize("kind", MODEL_OF)
def test_nothing_in_the_environment_reaches_a_connection(connect, monkeypatch, kind):
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "of-the-server")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Own: of-the-server")
    server = connect(kind)
    server.complete()
    assert "of-the-server" not in str(server.seen)


def test_a_server_that_refuses_schemas_is_told_the_shape_in_the_prompt_from_then_on(connect):
    async def ask_twice(client):
        return [await ask(client, "small", "Classify.", "Gracias", Mood) for _ in range(2)]

    server = connect("compatible", stand_ins.deepseek)
    assert server.run(ask_twice) == [Mood(sentiment="pleased", is_question=False)] * 2
    assert [one.body["response_format"]["type"] for one in server.seen] == ["json_schema", *["json_object"] * 2]


class Reason(Answer):
    reason: str


@pytest.mark.parametrize("around", ["%s", "<think>Hmm.</think>%s", "Hmm.</think>\n```json\n%s\n```"])
def test_a_judge_may_quote_reasoning_tags_and_fences(connect, around):
    quoted = "It wrote <think>a</think> and ```b```."
    server = connect("compatible", completion(content=around % json.dumps({"reason": quoted})))
    assert server.run(lambda client: ask(client, "small", "Judge.", "Hola", Reason)).reason == quoted


def test_json_amid_prose_is_not_taken_for_the_answer(connect):
    server = connect("compatible", completion(content='The patient wrote ```json\n{"reason": "ok"}\n```, so no.'))
    with pytest.raises(Failed):
        server.run(lambda client: ask(client, "small", "Judge.", "Hola", Reason))


@pytest.mark.parametrize(("kind", "stand_in"), [("gemini", "gemini"), ("compatible", "gemini_compatible")])
def test_geminis_thinking_is_counted_and_not_said(connect, kind, stand_in):
    server = connect(kind, getattr(stand_ins, stand_in))
    assert (server.complete().text, server.used) == (REPLY, Usage(1, 9, 0, 102))


@pytest.mark.parametrize("kind", ["openai", "azure"])
def test_tools_go_with_an_effort_and_nothing_is_stored(connect, kind):
    server = connect(kind)
    assert server.complete(tools=[OPENING_HOURS], reasoning_effort="high").tool_requests
    body = server.seen[0].body
    assert (body["reasoning"]["effort"], body["store"], body["tools"][0]["strict"]) == ("high", False, False)


def test_anthropic_and_gemini_get_the_effort_in_their_own_terms(connect):
    claude, gemini = connect("anthropic"), connect("gemini")
    claude.complete(reasoning_effort="low")
    gemini.complete(reasoning_effort="low")
    assert claude.seen[0].body["thinking"]["type"] == "adaptive"
    assert claude.seen[0].body["output_config"]["effort"] == "low"
    assert "LOW" in gemini.seen[0].body["generationConfig"]["thinkingConfig"].values()


def test_a_compatible_server_gets_one_system_message_and_nothing_that_is_not_set(connect):
    server = connect("compatible")
    server.complete()
    system = {"role": "system", "content": "Agendas citas.\n\nSon las 10:00."}
    assert server.seen[0].body == {"model": "small", "messages": [system, {"role": "user", "content": "Hola"}]}


def test_only_a_reply_is_bounded_where_the_connection_bounds_it(connect):
    server = connect("compatible", max_reply_tokens=400)
    server.complete()
    server.complete(schema=Mood.model_json_schema())
    assert [one.body.get("max_tokens") for one in server.seen] == [400, None]


@pytest.mark.parametrize(
    ("kind", "mark"),
    [("openai", "prompt_cache_breakpoint"), ("azure", "prompt_cache_breakpoint"), ("anthropic", "cache_control")],
)
def test_the_cache_ends_before_the_clock_and_its_writes_are_counted(connect, kind, mark):
    server = connect(kind)
    server.complete()
    body = server.seen[0].body
    blocks = body.get("system") or [
        part for one in body["input"] if isinstance(one["content"], list) for part in one["content"]
    ]
    assert [block["text"] for block in blocks if mark in block] == ["Agendas citas."]
    assert json.dumps(body).count(mark) == 1
    assert json.dumps(body).index("Agendas citas.") < json.dumps(body).index("Son las 10:00.")
    assert server.used == Usage(1, input_tokens=90, cached_tokens=50, output_tokens=2, cache_write_tokens=30)


def test_mistral_takes_a_history_whose_last_call_led_to_no_reply(connect):
    request = ToolRequest("call_1_0", "cupos", "{}")
    history = [UserSays("Hola"), ModelSays("", [request]), ToolSays(request.id, "[]"), UserSays("¿Hola?")]
    assert connect("mistral").complete(entries=history).text == REPLY


@pytest.mark.parametrize(("kind", "words"), [("ollama", 2800), ("compatible", 4000)])
def test_a_prompt_that_ollama_cut_is_too_long(connect, kind, words):
    server = connect(kind, stand_ins.ollama)
    assert server.complete(entries=[UserSays("citas " * 2000)]).text == REPLY
    with pytest.raises(Failed, match="CONTEXT_TOO_LONG"):
        server.complete(entries=[UserSays("citas " * words)])


def test_a_prompt_of_few_tokens_for_its_length_is_not_taken_for_a_cut_one(connect):
    usage = {"prompt_tokens": 1500, "completion_tokens": 1, "total_tokens": 1501}
    table = "sede          " * 1000 + "-" * 9000
    assert connect("compatible", completion(content=REPLY, usage=usage)).complete(entries=[UserSays(table)]).text


def test_the_connection_test_finds_ollamas_default_context(connect):
    findings = asyncio.run(probe(Lineup.of(connect("ollama").provider)))
    assert [(one.ability, one.problem) for one in findings if one.problem] == [("long_prompt", "CONTEXT_TOO_LONG")]


def test_calls_that_time_out_in_ollamas_queue_go_again_one_at_a_time(connect):
    is_over = threading.Event()

    def stuck(request):
        is_over.wait(30)

    async def six_at_once(client):
        calls = [client.complete(replace(HELLO, model="small"), Allowance(2)) for _ in range(6)]
        return [said.text for said in await asyncio.gather(*calls)]

    def alone(request):
        inside.append(request)
        time.sleep(0.01)
        crowds.append(len(inside))
        inside.pop()
        return completion(content=REPLY)

    inside, crowds = [], []
    assert connect("ollama", *[stuck] * 6, alone).run(six_at_once) == [REPLY] * 6
    is_over.set()
    assert crowds == [1] * 6


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        (
            "openrouter",
            refused(403, "Blocked", code=403, metadata={"reasons": ["x"], "flagged_input": "context length"}),
        ),
        ("openai", refused(403, "No.", code="misalignment_policy_violation")),
        ("openai", response(status="failed", error={"code": "bio_policy", "message": "No."})),
    ],
)
def test_one_flagged_input_fails_that_item_and_not_the_run(connect, kind, answer):
    server = connect(kind, answer)
    with pytest.raises(Failed, match="MODEL_ERROR"):
        server.complete()
    assert len(server.seen) == 1


def test_groqs_bad_sample_is_asked_for_again(connect):
    bad = refused(400, "Failed to call a function.", code="tool_use_failed", failed_generation="<function=")
    assert connect("groq", bad, stand_ins.compatible).complete().text == REPLY


@pytest.mark.parametrize("code", ["server_error", "rate_limit_exceeded"])
def test_a_response_that_failed_in_passing_is_asked_for_again(connect, code):
    failed = response(status="failed", error={"code": code, "message": "Later."})
    assert connect("openai", failed, response(status="cancelled"), stand_ins.openai).complete().text == REPLY


def test_what_is_written_beside_a_tool_call_is_kept(connect):
    output = response(stand_ins.REASONING, message("Llama ya al 123.", "commentary"), stand_ins.function_call("pasar"))
    said = connect("openai", output).complete()
    assert (said.text, [one.name for one in said.tool_requests]) == ("Llama ya al 123.", ["pasar"])


def test_a_loosely_shaped_completion_is_read(connect):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Bus\0co"}]
    calls = [{"function": {"name": "cupos", "arguments": {"sede": "Sur"}}}]
    said = connect("compatible", {"choices": [{"message": {"content": parts, "tool_calls": calls}}]}).complete()
    assert (said.text, said.tool_requests[0].arguments) == ("Bus\ufffdco", '{"sede": "Sur"}')


@pytest.mark.parametrize(
    ("kind", "refusal", "cut_off"),
    [
        ("compatible", lambda _: completion(refusal="No."), lambda _: completion("length", content="Hay")),
        (
            "openai",
            lambda _: response(message({"type": "refusal", "refusal": "No."})),
            lambda _: response(message("Hay"), status="incomplete", incomplete_details={"reason": "max_output_tokens"}),
        ),
        (
            "anthropic",
            lambda _: stand_ins.claude_says(stop_reason="refusal"),
            lambda _: stand_ins.claude_says({"type": "text", "text": "Hay"}, stop_reason="max_tokens"),
        ),
        (
            "gemini",
            lambda _: stand_ins.gemini_says(finish_reason="SAFETY"),
            lambda _: stand_ins.gemini_says({"text": "Hay"}, finish_reason="MAX_TOKENS"),
        ),
    ],
)
def test_a_refusal_and_a_cut_off_answer_are_marked(connect, kind, refusal, cut_off):
    server = connect(kind, refusal, cut_off, getattr(stand_ins, kind))
    first, second, third = server.complete(), server.complete(), server.complete()
    assert (first.is_refusal, second.is_cut_off, third.is_refusal or third.is_cut_off) == (True, True, False)


def test_a_provider_with_no_transcription_api_is_sent_no_audio(connect):
    server = connect("anthropic")
    with pytest.raises(ProviderDown):
        server.run(lambda client: client.transcribe(Speech(CLAUDE, b"OggS", "audio/ogg"), Allowance(5)))
    assert server.seen == []


@pytest.mark.parametrize(
    ("kind", "model", "efforts"),
    [
        ("openai", GPT, ["none", "low", "medium", "high", "xhigh"]),
        ("openai", "gpt-6.3-astra", ["low", "medium", "high", "xhigh"]),
        ("openai", "gpt-4o-mini", []),
        ("anthropic", "claude-haiku-4-5", ["none", "low", "medium", "high"]),
        ("gemini", GEMINI, ["low", "high"]),
        ("azure", "our-deployment", EFFORTS),
        ("compatible", "gpt-4o-mini", EFFORTS),
    ],
)
def test_a_model_is_offered_only_the_efforts_that_it_takes(kind, model, efforts):
    assert efforts_of(Provider(kind=kind), model) == efforts


def test_the_default_models_are_ones_that_the_sdk_knows():
    assert set(DEFAULT_ALIASES.values()) <= set(ChatModel.__args__)


@pytest.mark.parametrize(
    ("given", "kind", "url"),
    [
        ("", "openai", "https://api.openai.com/v1"),
        ("https://eu.api.openai.com/v1", "openai", "https://eu.api.openai.com/v1"),
        ("https://api.openai.com.example/v1", "compatible", "https://api.openai.com.example/v1"),
        ("https://ours.openai.azure.com/", "azure", "https://ours.openai.azure.com/openai/v1"),
        ("https://ours.openai.azure.com/openai/v1/", "azure", "https://ours.openai.azure.com/openai/v1"),
        ("http://ollama:11434/v1", "ollama", "http://ollama:11434/v1"),
    ],
)
def test_an_address_alone_tells_its_kind(given, kind, url):
    assert (Provider(base_url=given).kind, Provider(base_url=given).url) == (kind, url)
