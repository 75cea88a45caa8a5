import asyncio
import json
from itertools import repeat

import pytest

from evals.simulation.recording import Recording
from raiz.llm.errors import ProviderDown
from raiz.runtime.content import Content
from raiz.runtime.deployments import MAX_TIMEOUTS, Deployments
from raiz.runtime.http_template import ToolSecret
from raiz.runtime.target import make_target
from raiz.runtime.transcript import Contact, Said

HELLO = [Said("contact", "Hola")]
LATER = [*HELLO, Said("agent", "¿En qué ayudo?"), Said("contact", "Una cita"), Said("contact", "el jueves")]
SLOTS = {"name": "buscar_cupos", "arguments": {"sede": "Norte"}, "result": ["9:00"]}
KEY = {"Authorization": "Bearer {{secret.KEY}}"}


def line(timeout=20, hosts=("127.0.0.1",), secret_host="127.0.0.1"):
    return Deployments({"KEY": ToolSecret(secret_host, "s3cr3t-value")}, hosts, timeout)


def turn_of(endpoint, history=HELLO, deployments=None):
    content, tools = Content(instructions="Agendas citas.", endpoint=endpoint), Recording([], None, [SLOTS])
    contact, deployments = Contact.for_tests("cnv_1"), deployments or line()
    agent = make_target(content, None, "", now=None, contact=contact, tools=tools, deployments=deployments)
    return asyncio.run(agent.take_turn(history, None))


def chat(finish_reason="stop", **message):
    return {"choices": [{"message": {"role": "assistant", **message}, "finish_reason": finish_reason}]}


def events(*kinds_and_answers):
    sent = ({"event": kind, "answer": answer, "conversation_id": "d-1"} for kind, answer in kinds_and_answers)
    return "event: ping\n\n" + "".join(f"data: {json.dumps(event)}\n\n" for event in sent)


def chunks(*kinds_and_contents):
    """As n8n 2.41 streams them. A chunk with nothing to say has no content."""
    sent = ({"type": kind} | ({"content": content} if content else {}) for kind, content in kinds_and_contents)
    return "".join(json.dumps(chunk | {"metadata": {"nodeName": "AI Agent"}}) + "\n" for chunk in sent)


def test_content_with_no_endpoint_hashes_as_before():
    assert "endpoint" not in Content(instructions="a", endpoint=None).model_dump(exclude_defaults=True)


def test_raiz_sends_the_history_and_the_results_and_reads_what_was_done(deployment):
    deployment.answer = {"text": "Listo", "toolCalls": [SLOTS], "handedOff": True, "release": "v1"}
    turn = turn_of(deployment.endpoint(headers=KEY), LATER)
    (request,) = deployment.requests
    assert (request.headers["X-Raiz-Simulation"], request.headers["Authorization"]) == ("true", "Bearer s3cr3t-value")
    assert request.body["messages"][1] == {"role": "agent", "text": "¿En qué ayudo?", "toolCalls": []}
    assert (request.body["conversationId"], request.body["toolResults"]) == ("cnv_1", [SLOTS])
    assert (turn.text, turn.tool_calls, turn.handed_off, turn.unreported) == ("Listo", [SLOTS], True, ("escalated",))


def test_calls_that_openai_hands_back_are_answered_from_the_recording(deployment):
    call = {"id": "c1", "type": "function", "function": {"name": "buscar_cupos", "arguments": '{"sede": "Norte"}'}}
    answers = iter([chat("tool_calls", content="Miro.", tool_calls=[call]), chat(content="A las 9.")])
    deployment.answer = lambda request: next(answers)
    turn = turn_of(deployment.endpoint("openai", body={"model": "clinica"}))
    assert (turn.text, turn.tool_calls) == ("Miro.\n\nA las 9.", [SLOTS | {"match": "case"}])
    second = deployment.requests[1].body
    assert [message["role"] for message in second["messages"]] == ["user", "assistant", "tool"]
    assert (second["model"], second["messages"][2]["content"]) == ("clinica", '["9:00"]')


def test_n8n_gets_only_the_newest_bubbles_under_the_session(deployment):
    turn_of(deployment.endpoint("n8n"), LATER)
    sent = {"action": "sendMessage", "sessionId": "cnv_1", "chatInput": "Una cita\n\nel jueves"}
    assert deployment.requests[0].body == sent


def test_dify_goes_on_in_its_own_conversation_even_from_another_process(deployment):
    reply = events(("message", "Sí"), ("message_end", None))
    deployment.answer = lambda request: reply if request.body else {"data": [{"id": "d-1"}]}
    endpoint, same_line = deployment.endpoint("dify"), line()
    turns = [turn_of(endpoint, HELLO, same_line), turn_of(endpoint, LATER, same_line), turn_of(endpoint, LATER)]
    assert [turn.text for turn in turns] == ["Sí"] * 3
    sent = [request.body["conversation_id"] if request.body else request.path for request in deployment.requests]
    assert sent == ["", "d-1", "/v1/conversations?user=cnv_1&limit=1", "d-1"]


@pytest.mark.parametrize(
    ("protocol", "answer"),
    [
        ("raiz", {"text": "<think>Veamos</think>Hay cupo", "other": 1}),
        ("openai", chat(content="Veamos</think>\nHay cupo")),
        ("n8n", {"output": "Hay cupo"}),
        ("n8n", [{"text": "Hay cupo"}]),
        ("n8n", chunks(("begin", ""), ("item", "Hay "), ("item", "cupo"), ("end", ""))),
        ("n8n", chunks(("begin", ""), ("end", ""), ("begin", ""), ("item", "Hay cupo"), ("end", ""))),
        ("n8n", chunks(("begin", ""), ("item", "Hay cupo"), ("end", "")) + '{"type":"keepalive"}\n'),
        ("n8n", chunks(("begin", ""), ("item", '{"output":"Hay cupo"}'), ("end", ""))),
        ("dify", {"event": "message", "answer": "Hay cupo"}),
        (
            "dify",
            events(("message", "<think>A"), ("message", "</think>Hay "), ("message", "cupo"), ("message_end", None)),
        ),
        ("dify", events(("agent_message", "Hay cupo"), ("agent_thought", None), ("message_end", None))),
        ("dify", events(("agent_message", "Hay cupo"), ("message", "Hay cupo"), ("message_end", None))),
        ("dify", events(("message", "Otra cosa"), ("message_replace", "Hay cupo"), ("message_end", None))),
    ],
)
def test_the_reply_is_what_the_contact_would_read(deployment, protocol, answer):
    deployment.answer = answer
    turn = turn_of(deployment.endpoint(protocol))
    assert (turn.failure, turn.text) == (None, "Hay cupo")


@pytest.mark.parametrize("protocol", ["raiz", "openai", "n8n", "dify"])
@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((500, "Traceback: boom"), "HTTP 500: «Traceback: boom»"),
        ((302, ""), "HTTP 302"),
        ("<html><h1>Sign in</h1></html>", "<h1>Sign in"),
        ({"message": "Workflow was started"}, "Workflow was started"),
        ("", "«»"),
        ("[" * 100_000, "[[["),
        (lambda request: repeat("x" * 2**20, 100), "more than 4 MB"),
    ],
    ids=["500", "redirect", "html", "shape", "empty", "deep", "100MB"],
)
def test_a_bad_answer_fails_the_turn_once_and_says_what_came(deployment, protocol, answer, told):
    deployment.answer = answer
    turn = turn_of(deployment.endpoint(protocol))
    assert (turn.failure.code, turn.text, len(deployment.requests)) == ("ENDPOINT_ERROR", "", 1)
    assert told in turn.failure.detail


@pytest.mark.parametrize(
    ("protocol", "answer", "told"),
    [
        ("raiz", {"text": "Hola", "handedOff": "no"}, "handedOff"),
        ("raiz", {"text": "Hola", "toolCalls": [{"tool": "a"}]}, "toolCalls.0.name"),
        ("openai", chat("length", content="Hay cu"), "cut off"),
        ("n8n", chunks(("begin", ""), ("item", "Hay cu")), "no end"),
        ("n8n", chunks(("item", "Hay"), ("error", "No credit"), ("end", "")), "AI Agent: No credit"),
        ("n8n", chunks(("item", "Hay cupo"), ("end", ""), ("error", "")), "reported an error: «AI Agent»"),
        ("n8n", chunks(("error", "No credit")), "reported an error"),
        ("n8n", chunks(("begin", "")), "no end"),
        ("n8n", "", "a node must stream the reply"),
        ("n8n", {"executionStarted": True, "executionId": "8"}, "When Last Node Finishes"),
        ("dify", events(("message", "Hay cu")), "message_end"),
        ("dify", 'data: {"event": "error", "message": "No credit"}\n\n', "No credit"),
    ],
)
def test_half_an_answer_is_no_answer(deployment, protocol, answer, told):
    deployment.answer = answer
    assert told in turn_of(deployment.endpoint(protocol)).failure.detail


def test_a_hang_fails_the_turn_and_many_in_a_row_are_an_outage(deployment):
    deployment.answer = lambda request: deployment.stopping.wait() and ""
    impatient = line(timeout=0.02)
    codes = {turn_of(deployment.endpoint(), HELLO, impatient).failure.code for _ in range(MAX_TIMEOUTS - 1)}
    assert codes == {"TIMEOUT"}
    with pytest.raises(ProviderDown, match="ENDPOINT_UNAVAILABLE"):
        turn_of(deployment.endpoint(), HELLO, impatient)


@pytest.mark.parametrize("guarded", [{"hosts": ()}, {"secret_host": "agenda.example.com"}])
def test_nothing_is_sent_to_a_private_host_or_with_another_hosts_secret(deployment, guarded):
    with pytest.raises(ProviderDown, match="ENDPOINT_NOT_ALLOWED"):
        turn_of(deployment.endpoint(headers=KEY), HELLO, line(**guarded))
    assert not deployment.requests


@pytest.mark.parametrize("status", [200, 500])
def test_an_echoed_secret_is_hidden(deployment, status):
    echo = "Bearer s3cr3t-value"
    deployment.answer = status, {"text": echo, "toolCalls": [{"name": "a", "result": {"sent": echo}}]}
    turn = turn_of(deployment.endpoint(headers=KEY))
    kept = repr((turn.text, turn.tool_calls, turn.failure and turn.failure.detail))
    assert "[secret]" in kept and "s3cr3t" not in kept


def test_with_no_label_one_run_still_takes_only_one_release(deployment):
    endpoint, same_line = deployment.endpoint(release=None), line()
    deployment.answer = {"text": "Hola", "release": "a"}
    assert turn_of(endpoint, HELLO, same_line).text == "Hola"
    deployment.answer = {"text": "Hola", "release": "b"}
    with pytest.raises(ProviderDown, match="OTHER_RELEASE"):
        turn_of(endpoint, HELLO, same_line)
