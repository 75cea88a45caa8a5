import gzip
import json
import random
import zlib
from datetime import timedelta

import pytest
from django.utils import timezone
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from raiz.conversations.models import Conversation, Message
from raiz.conversations.operations.conversations import delete_conversation
from raiz.traces import erasure, otlp
from raiz.traces.models import Span, Stretch
from tests.edge import call
from tests.factories import SLOTS_TOOL, make_agent, make_case, make_conversation, make_evaluation, team
from tests.traces.spans import HOUR, chat, export, message, said, span

CALL = {"type": "tool_call", "id": "c1", "name": "buscar", "arguments": '{"sede": "Norte"}'}
RESULT = {"type": "tool_call_response", "id": "c1", "response": "09:00"}


@pytest.fixture
def post(api, address):
    def post(*spans):
        response = api.post(address, export(spans))
        assert response.status_code == 200, response.content
        return response.json()

    return post


@pytest.fixture
def unused(api, agent):
    return lambda: {
        one["cause"]: one["count"] for one in api.get(f"/v1/raiz/agents/{agent.id}/traces").json()["unused"]
    }


def pairs(*texts):
    return [("agent" if at % 2 else "contact", text) for at, text in enumerate(texts)]


def staged():
    return json.dumps([list(model.objects.values()) for model in (Span, Stretch)], default=str, ensure_ascii=False)


def later(monkeypatch, **length):
    then = timezone.now() + timedelta(**length)
    monkeypatch.setattr(timezone, "now", lambda: then)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_contacts_who_say_the_same_few_words_are_neither_mixed_nor_repeated(seed, post, chats):
    """Some agents remember only their last turns, some use one trace for everybody, and some name only a parent."""
    chance, spans, expected, shared = random.Random(seed), [], {}, span({})
    for key in ("ana", "beto", "caro"):
        texts, remembers = [], chance.choice([0, 2, 4, 100])
        for turn in range(chance.randint(1, 6)):
            asked, reply = chance.choice(["sí", "no"]), chance.choice(["ok", "listo"])
            given = said(*texts[max(0, len(texts) - remembers) :], asked)
            # Within one trace, the same question after the same history is one turn, tried twice.
            parent = span({"session.id": key}, under=shared if remembers == 100 else None)
            spans.append(parent)
            if chance.random() < 0.4:
                spans.append(chat(None, given, CALL, at=10 * turn, under=parent))
                given = [*given, message("assistant", CALL), message("tool", RESULT)]
            spans.append(chat(None, given, reply, at=10 * turn + 2, under=parent))
            texts += [asked, reply]
        expected[key] = pairs(*texts)
    spans += [shared, *chance.choices(spans, k=5)]
    chance.shuffle(spans)
    while spans:
        size = chance.choice([1, 2, 8])
        assert post(*spans[:size]) == {}
        del spans[:size]
    assert chats() == expected


def test_a_tool_loop_in_separate_traces_is_one_turn(post, chats):
    answered = [*said("Cita"), message("assistant", CALL), message("tool", RESULT)]
    post(chat("ana", answered, "A las 9", at=4), chat("ana", said("Cita"), CALL))
    reply = Message.objects.get(role="agent")
    assert (reply.text, reply.latency_ms) == ("A las 9", 5000)
    assert reply.tool_calls == [{"name": "buscar", "arguments": {"sede": "Norte"}, "result": "09:00"}]


def test_a_model_call_that_succeeds_when_retried_is_no_failure(post, chats):
    post(chat("ana", said("Hola"), failed=True), chat("ana", said("Hola"), "Buenas", at=2))
    assert chats() == {"ana": pairs("Hola", "Buenas")}


def test_an_unanswered_message_that_stays_in_the_history_is_stored_once(post, chats):
    post(chat("ana", said("Hola"), failed=True), chat("ana", said("Hola") + said("¿Hay alguien?"), "Sí", at=9))
    assert chats() == {"ana": pairs("Hola", "", "¿Hay alguien?", "Sí")}


def test_the_agents_own_span_says_what_the_contact_wrote_and_read(post, chats):
    run = chat("ana", said("Hola"), "Buenas", operation="invoke_agent")
    post(chat(None, said("Contexto: …\nHola"), '{"reply": "Buenas"}', under=run))
    post(run)
    assert chats() == {"ana": pairs("Hola", "Buenas")}


def test_what_ran_inside_a_tool_is_taken_back_when_that_comes_to_light(post, chats, unused):
    run = chat("ana", said("Hola"), "Buenas", operation="invoke_agent")
    tool = span({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "resumir"}, under=run)
    post(chat("otra", said("Resume"), "Resumen", under=tool), chat("ana", said("Traduce"), "Translated", under=tool))
    post(tool, run)
    assert chats() == {"ana": pairs("Hola", "Buenas")}
    assert unused() == {"inner": 2}


def test_a_missing_turn_is_filled_in_and_keeps_its_ids_case_and_correction_when_it_comes(editor, post, chats):
    post(chat("ana", said("a"), "1"), chat("ana", said("a", "1", "b", "2", "c"), "3", at=20))
    conversation = Conversation.objects.get()
    case = make_case(editor, conversation, 3)
    call("conversations.addMessage", editor, conversation.id, **team("Mejor 4"))
    ids = list(Message.objects.values_list("id", flat=True))
    post(chat("ana", said("a", "1", "b"), "2", at=10))
    assert chats() == {"ana": [*pairs("a", "1", "b", "2", "c", "3"), ("team", "Mejor 4")]}
    assert list(Message.objects.values_list("id", flat=True)) == ids
    assert Message.objects.get(pk=case.reply_message_id).latency_ms == 1000
    assert conversation.cases.count() == 2


@pytest.mark.parametrize("step", [1, -1])
def test_a_days_silence_starts_another_conversation_without_the_history(step, post, chats):
    for one in [chat("ana", said("a"), "1", at=-30 * HOUR), chat("ana", said("a", "1", "b"), "2")][::step]:
        post(one)
    assert sorted(chats().values()) == [pairs("a", "1"), pairs("b", "2")]


def test_a_conversation_from_another_route_is_left_alone(editor, agent, post, chats):
    make_conversation(editor, agent, externalId="ana")
    before = chats()["ana"]
    post(chat("ana", said("a"), "1"))
    assert (len(chats()), chats()["ana"]) == (2, before)


def test_a_closed_conversation_reopens_only_for_what_was_said_after_its_closing(editor, post):
    post(chat("ana", said("a", "1", "b"), "2", at=10))
    call("conversations.close", editor, Conversation.objects.get().id)
    post(chat("ana", said("a"), "1"))
    assert not Conversation.objects.get().is_open
    post(chat("ana", said("a", "1", "b", "2", "c"), "3", at=2 * HOUR))
    assert Conversation.objects.get().is_open


def test_erased_text_is_left_nowhere_and_later_spans_do_not_bring_it_back(editor, post, chats, unused):
    first = chat("573001112233", said("Tengo VIH"), "Entiendo")
    waiting = chat(None, said("Tengo VIH", "Entiendo", "b"), "2", at=5, under=span({}))
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "x", "gen_ai.tool.call.arguments": "VIH"}
    post(first, waiting, span(tool, under=waiting), chat("beto", said("Hola"), "Buenas"))
    delete_conversation(editor, Conversation.objects.get(external_id="573001112233").id)
    assert "VIH" not in staged()
    assert "573001112233" not in staged()

    post(first, chat("573001112233", said("Tengo VIH", "Entiendo", "c"), "3", at=9))
    assert list(chats()) == ["beto"]
    assert unused() == {"erased": 1, "repeated": 1}
    post(chat("573001112233", said("Tengo VIH", "Entiendo", "Otra cosa"), "Dime", at=2 * HOUR))
    assert chats()["573001112233"] == pairs("Otra cosa", "Dime")
    assert "VIH" not in staged()


def test_an_erased_message_that_got_no_reply_does_not_come_back_with_the_next(editor, post, chats):
    post(chat("ana", said("Tengo VIH"), failed=True))
    delete_conversation(editor, Conversation.objects.get().id)
    post(chat("ana", said("Tengo VIH") + said("Hola"), "Dime", at=2 * HOUR))
    assert chats() == {"ana": pairs("Hola", "Dime")}
    assert "VIH" not in staged()


def test_erasure_reaches_the_history_in_the_contacts_next_conversation(editor, post):
    post(chat("ana", said("Tengo VIH"), "1", at=-30 * HOUR), chat("ana", said("Tengo VIH", "1", "b"), "2"))
    delete_conversation(editor, Message.objects.get(text="Tengo VIH").conversation_id)
    assert "VIH" not in staged()


def test_spans_are_deleted_once_no_more_are_expected(post, chats, unused, monkeypatch):
    first = chat("ana", said("a"), "1")
    post(first, chat(None, said("b"), "2", under=span({})))
    erasure.forget_old()
    assert Span.objects.count() == 2
    later(monkeypatch, days=3)
    erasure.forget_old()
    assert not Span.objects.exists()
    post(first)
    assert (chats(), unused()) == ({"ana": pairs("a", "1")}, {"no_conversation": 1, "too_late": 1})


def test_what_cannot_be_used_is_reported_counted_and_shown(post, chats, unused, client, viewer, agent):
    answer = post(
        chat("ana", said("Hola\0"), "Buenas"),
        chat(None, said("a"), "1"),
        chat("None", said("a"), "1"),
        chat("beto", '[{"role": "user", "par', "1"),
        chat("beto", said("x" * 100_001), "1"),
        chat("beto", said("a"), "1", at=48 * HOUR),
        span({"gen_ai.operation.name": "chat", "session.id": "beto"}),
        span({"gen_ai.prompt.0.role": "user", "session.id": "beto"}),
        span({"http.route": "/"}),
    )
    assert answer["partialSuccess"]["rejectedSpans"] == "7"
    assert "gen_ai.conversation.id" in answer["partialSuccess"]["errorMessage"]
    once = dict.fromkeys(["unreadable", "too_long", "invalid", "no_content", "other_format", "unrelated"], 1)
    assert unused() == once | {"no_conversation": 2}
    assert chats() == {"ana": pairs("Hola\ufffd", "Buenas")}
    viewer.user.language = "en"
    viewer.user.save()
    client.force_login(viewer.user)
    page = client.get(f"/agents/{agent.id}/traces").text
    assert "Spans that could not be used: 7." in page
    assert "It names no conversation." in page


def test_a_turn_whose_question_was_not_recorded_is_counted_and_joins_no_other(post, chats, unused):
    """OpenTelemetry's instrumentation of OpenAI writes no parts for a message whose content is a list."""
    unrecorded = [*said("a", "1"), message("user")]
    post(chat("ana", said("a"), "1"), chat("ana", unrecorded, "2", at=10))
    assert (chats(), unused()) == ({"ana": pairs("a", "1")}, {"no_question": 1})
    post(chat("ana", [*unrecorded, message("assistant", "2"), *said("c")], "3", at=20))
    assert chats() == {"ana": pairs("a", "1", "[not recorded]", "2", "c", "3")}


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"openinference.span.kind": "LLM", "llm.input_messages.1.message.role": "user"}, "other_format"),
        ({"gen_ai.system": "openai"}, "other_format"),
        ({"gen_ai.system": "openai", "gen_ai.operation.name": "chat"}, "no_content"),
        ({"gen_ai.system": "openai", "gen_ai.operation.name": "embeddings"}, "unrelated"),
        ({"openinference.span.kind": "RETRIEVER"}, "unrelated"),
    ],
)
def test_a_call_to_a_model_is_never_counted_as_unrelated(attributes, cause, post, unused):
    post(span(attributes | {"session.id": "ana"}))
    assert unused() == {cause: 1}


@pytest.mark.parametrize(("ids", "results"), [(["fc1"], ["09:00"]), (["fc1", "fc2"], [None, None])])
def test_a_result_under_another_id_goes_only_to_a_lone_call(ids, results, post):
    calls = message("assistant", *(CALL | {"id": one} for one in ids))
    post(chat("ana", [*said("Cita"), calls, message("tool", RESULT)], "A las 9"))
    assert [one.get("result") for one in Message.objects.get(role="agent").tool_calls] == results


def test_protobuf_is_answered_in_protobuf(api, address):
    request = ExportTraceServiceRequest()
    request.resource_spans.add().scope_spans.add().spans.add()
    partial = api.post(address, request.SerializeToString(), content_type=otlp.PROTOBUF)
    assert ExportTraceServiceResponse.FromString(partial.content).partial_success.rejected_spans == 1
    refused = api.post(address, b"\xff\xff", content_type=otlp.PROTOBUF)
    assert (refused.status_code, refused["Content-Type"]) == (400, otlp.PROTOBUF)
    assert "OTLP" in Status.FromString(refused.content).message


@pytest.mark.parametrize(
    ("body", "encoding", "status"),
    [
        (lambda: zlib.compress(b"{}"), "deflate", 200),
        (lambda: gzip.compress(b" " * (otlp.MAX_UNPACKED + 1), 1), "gzip", 413),
        (lambda: b" " * (10 * otlp.MB + 1), "", 413),
        (lambda: json.dumps(export([{}] * (otlp.MAX_SPANS + 1))), "", 413),
        (lambda: gzip.compress(b"{}")[:-5], "gzip", 400),
        (lambda: b"{}", "br", 400),
        (lambda: b"[" * 100_000, "", 400),
        (lambda: b'{"resourceSpans": [3]}', "", 400),
    ],
)
def test_bodies_past_a_limit_or_malformed_are_refused(body, encoding, status, api, address):
    response = api.post(address, body(), content_type="application/json", HTTP_CONTENT_ENCODING=encoding)
    assert response.status_code == status


@pytest.mark.parametrize(
    ("operation", "given", "calls_are_known"),
    [("chat", said("a"), True), ("chat", said("a", "1", "b"), False), ("invoke_agent", said("a"), False)],
)
def test_a_check_does_not_pass_on_what_traces_leave_unsaid(operation, given, calls_are_known, editor, api, model, work):
    agent = make_agent(editor, integrationSkills=[SLOTS_TOOL])
    api.post(f"/v1/raiz/agents/{agent.id}/otlp/v1/traces", export([chat("ana", given, "Listo", operation=operation)]))
    call("conversations.close", editor, Conversation.objects.get().id)
    checks = [{"handsOver": False}, {"neverCalls": {"name": SLOTS_TOOL["name"]}}]
    run = work(make_evaluation(editor, agent, "live", window="all", checks=checks))
    scores = [finding["score"] for finding in run.results.get().findings if finding["key"].startswith("check-")]
    assert scores == [None, 100 if calls_are_known else None]
