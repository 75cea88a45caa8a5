import asyncio
import socket
import time
from email.utils import formatdate

import pytest

from raiz.llm.calls import Allowance, Speech, Usage
from raiz.llm.client import MAX_FAULTS, MAX_TIMEOUTS, working_on
from raiz.llm.errors import Failed, ProviderDown
from raiz.llm.structured import TRIES, Answer, ask
from raiz.llm.transport import LONGEST_WAIT, _retry_after
from tests.llm.conftest import HELLO
from tests.scripted_model import REPLY, Raw, completion, refusal


def error(status, code=None, message="No."):
    return Raw(status, {"error": {"code": code, "message": message}})


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (error(429), "RATE_LIMITED"),
        (error(200, 429), "RATE_LIMITED"),
        (error(500), "SERVER_ERROR"),
        (error(408), "SERVER_ERROR"),
        (Raw(502, "<html>Bad gateway</html>"), "SERVER_ERROR"),
        (Raw(200, {"error": "Overloaded"}), "SERVER_ERROR"),
        (Raw(200, "<html>Sign in to the Wi-Fi</html>", {"Content-Type": "text/html"}), "UNREADABLE"),
        (Raw(200, '{"choices": [{"mess'), "UNREADABLE"),
        (Raw(200, {"choices": []}), "UNREADABLE"),
        (Raw(200, []), "UNREADABLE"),
        (Raw(200, completion("Hay cu", "error")), "UNREADABLE"),
        (Raw(200, "{}", {"Content-Length": "none"}), "UNREADABLE"),
        (Raw(200, "{", {"Content-Length": 99}), "UNREACHABLE"),
    ],
)
def test_a_passing_fault_is_retried_and_only_the_answer_is_counted(using, model, answer, code):
    async def work(client):
        return (await client.complete(HELLO, Allowance(30))).text, client.take_usage(), client.take_faults()

    model.agent = [answer, answer, None]
    assert using(work) == (REPLY, {"agent": Usage(1, 100, 0, 10)}, {("agent", code): 2})


@pytest.mark.parametrize(
    ("answer", "raised", "code"),
    [
        (error(401), ProviderDown, "MODEL_UNAUTHORIZED"),
        (Raw(403, "<html>Forbidden</html>"), ProviderDown, "MODEL_UNAUTHORIZED"),
        (error(404), ProviderDown, "MODEL_NOT_FOUND"),
        (error(403, "model_not_found"), ProviderDown, "MODEL_NOT_FOUND"),
        (error(429, "insufficient_quota"), ProviderDown, "MODEL_QUOTA"),
        (error(200, 402), ProviderDown, "MODEL_QUOTA"),
        (error(400, "context_length_exceeded"), Failed, "CONTEXT_TOO_LONG"),
        (error(429, message="Request too large for this tier"), Failed, "CONTEXT_TOO_LONG"),
        (error(400), Failed, "MODEL_ERROR"),
    ],
)
def test_what_no_retry_mends_is_tried_once(complete, model, answer, raised, code):
    model.agent = answer
    with pytest.raises(raised) as caught:
        complete()
    assert (caught.value.code, len(model.requests)) == (code, 1)


def test_a_refusals_words_are_passed_on_without_the_key(complete, model):
    model.agent = error(400, message="Bad header: test-key")
    with pytest.raises(Failed) as caught:
        complete()
    assert caught.value.detail == "HTTP 400: Bad header: …"


def test_a_call_that_alone_keeps_failing_is_blamed(complete, model):
    model.agent = lambda request: error(500) if request["messages"][-1]["content"] == "Hola" else None
    with pytest.raises(Failed):
        complete()
    assert len(model.requests) == MAX_FAULTS + 1


def test_an_outage_is_not_blamed_on_the_calls_that_were_in_flight(using, model):
    async def work(client):
        calls = [client.complete(HELLO, Allowance(30)) for _ in range(4)]
        return sorted(type(one).__name__ for one in await asyncio.gather(*calls, return_exceptions=True))

    model.agent = [None, error(503)]
    assert using(work) == ["ModelSays", "ProviderDown", "ProviderDown", "ProviderDown"]


def test_a_server_that_is_not_there_is_an_outage(complete):
    with socket.socket() as unanswered, pytest.raises(ProviderDown, match="MODEL_UNAVAILABLE"):
        unanswered.bind(("127.0.0.1", 0))
        complete(base_url=f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1")


def test_rate_limits_are_waited_out_for_as_long_as_patience_lasts(complete, model, monkeypatch):
    model.agent = [*[Raw(429, headers={"retry-after-ms": 1})] * 2 * MAX_FAULTS, None]
    assert complete().text == REPLY
    model.agent = error(429)
    monkeypatch.setattr("raiz.llm.client.RATE_LIMIT_PATIENCE", 0.05)
    with pytest.raises(ProviderDown, match="MODEL_UNAVAILABLE"):
        complete()


def test_retry_after_is_honoured_and_not_charged_to_the_turn(using, model):
    model.agent, allowance, began = [Raw(429, headers={"Retry-After": 0.3}), None], Allowance(30), time.monotonic()
    using(lambda client: client.complete(HELLO, allowance))
    assert time.monotonic() - began - allowance.spent >= 0.3


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("2", 2),
        ("-1", 0),
        ("nan", 0),
        ("soon", 0),
        ("inf", LONGEST_WAIT),
        (formatdate(2**32, usegmt=True), LONGEST_WAIT),
    ],
)
def test_retry_after_is_read_in_every_form(value, seconds):
    assert _retry_after({"retry-after": value}) == seconds


def test_a_slow_answer_is_a_timeout(complete, model):
    model.latency = 2
    with pytest.raises(Failed, match="TIMEOUT"):
        complete(seconds=0.05)


def test_five_timeouts_in_a_row_are_an_outage_that_names_their_items(using, model):
    async def work(client):
        for item in range(2 * MAX_TIMEOUTS):
            working_on.set(item)
            if item == MAX_TIMEOUTS - 1:
                model.latency = 0
                await client.complete(HELLO, Allowance(30))
                assert not client.is_waiting
                continue
            model.latency = 5
            with pytest.raises(Failed, match="TIMEOUT"):
                await client.complete(HELLO, Allowance(0.01))
            assert client.is_waiting

    with pytest.raises(ProviderDown, match="MODEL_UNAVAILABLE") as caught:
        using(work)
    assert caught.value.timed_out == [5, 6, 7, 8, 9]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<think>Pide cita.</think>\n\nHola", "Hola"),
        ("Pide cita.\n</think>\nHola", "Hola"),
        ("Hola<think>¿Y si", "Hola"),
        ("<THINK>a</THINK>Hola <thinking>b</thinking>Ana", "Hola Ana"),
        ("<think>a</think>b</think>Hola", "Hola"),
        ("Si 2 < 3, <b>hola</b>", "Si 2 < 3, <b>hola</b>"),
    ],
)
def test_reasoning_is_kept_out_of_the_text(complete, model, written, text):
    model.agent = written
    assert complete().text == text


def test_a_refusal_is_marked(complete, model):
    model.agent = [refusal(), Raw(200, completion("", "content_filter")), None]
    assert [complete().is_refusal for _ in range(3)] == [True, True, False]


def test_audio_is_transcribed(using, model):
    speech = Speech("whisper", b"OggS-sound", "audio/ogg; codecs=opus", "es")
    assert using(lambda client: client.transcribe(speech, Allowance(30))) == "Quiero una cita."
    assert all(part in model.audio[0] for part in (b"OggS-sound", b'filename="audio.ogg"', b"whisper"))
    model.transcript = error(400)
    with pytest.raises(Failed):
        using(lambda client: client.transcribe(speech, Allowance(30)))


def test_nothing_in_the_environment_reaches_another_provider(complete, model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "of-the-server")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer of-the-server")
    complete(api_key="")
    assert model.requests and "of-the-server" not in str(model.requests)


class Mood(Answer):
    is_upset: bool


@pytest.mark.parametrize(
    "answer",
    [
        "No puedo ayudar con eso.",
        '{"is_upset": tr',
        {"is_upset": "yes"},
        {"is_upset": True, "extra": 1},
        Raw(200, completion({"is_upset": True}, "length")),
    ],
)
def test_an_answer_outside_the_schema_is_asked_for_again_and_never_guessed_at(using, model, answer):
    def ask_mood(client):
        return ask(client, "judge", "Classify.", "Hola", Mood)

    model.judge = [*[answer] * (2 * TRIES - 1), {"is_upset": False}]
    with pytest.raises(Failed):
        using(ask_mood)
    assert using(ask_mood) == Mood(is_upset=False)
