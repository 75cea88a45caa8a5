import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raiz.common.errors import TooLarge
from raiz.imports.readers.items import Unreadable
from tests.imports.files import chat, json_lines, zipped

HELLO = chat("a", "contact: ¿Hay cita?")


def user(text):
    return {"role": "user", "content": text}


def assistant(text=None, tool=None, arguments="{}"):
    calls = [{"id": "call", "type": "function", "function": {"name": tool, "arguments": arguments}}] if tool else None
    return {"role": "assistant", "content": text, "tool_calls": calls}


def result(text):
    return {"role": "tool", "tool_call_id": "call", "content": text}


def test_a_role_is_read_whatever_its_case(read):
    messages = [{"role": "User", "content": "Hola"}, {"role": " ASSISTANT", "content": "Dime"}]
    reading = read("a.jsonl", json_lines({"id": 7, "messages": messages}))
    assert [message["role"] for message in reading.messages] == ["contact", "agent"]


def test_calls_go_on_the_message_that_carries_them_or_has_the_next_text(read):
    messages = [
        user("Hola"),
        *(assistant(tool="sedes"), result("Norte")),
        *(assistant("Busco cupo", tool="cupos", arguments='{"sede": "Norte"}'), result("")),
        assistant("No hay"),
        user("Una persona"),
        *(assistant(tool="pasar", arguments='{"cut'), result("ok")),
    ]
    reading = read("a.jsonl", json_lines({"id": 7, "messages": messages}))
    assert reading.texts == [["Hola", "Busco cupo", "No hay", "Una persona", ""]]
    assert reading.messages[1]["toolCalls"] == [
        {"name": "sedes", "arguments": {}, "result": "Norte"},
        {"name": "cupos", "arguments": {"sede": "Norte"}, "result": ""},
    ]
    assert reading.messages[4]["toolCalls"] == [{"name": "pasar", "arguments": {"unparsed": '{"cut'}, "result": "ok"}]


def test_other_keys_system_messages_and_pictures_are_kept(read):
    parts = [{"type": "text", "text": "Mira"}, {"type": "image_url", "image_url": {"url": "x"}}]
    record = {"id": 7, "score": 1, "messages": [{"role": "system", "content": "Sé breve"}, user(parts)]}
    assert read("a.jsonl", json_lines(record)).bodies == [
        {
            "externalId": "7",
            "messages": [{"role": "contact", "text": "Mira\n[image_url]"}],
            "metadata": {"score": 1, "systemMessages": ["Sé breve"]},
        }
    ]


@pytest.mark.parametrize(
    "line",
    [
        b'{"id": "cut',
        b"[1]",
        b'{"messages": []}',
        b'{"messages": [{"role": "user", "content": [{"type": "tool-result"}]}]}',
        b'{"messages": [{"role": "user", "content": "\\u0000"}]}',
        b'{"messages": [{"role": "user", "content": 5}]}',
        b'{"messages": [{"role": "robot", "content": "Hola"}]}',
        b'{"messages": [{"role": "tool", "tool_call_id": "none", "content": "x"}]}',
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
def test_a_bad_line_is_named_and_its_neighbours_are_kept(read, line):
    good = json.dumps(HELLO, ensure_ascii=False).encode()
    reading = read("a.jsonl", b"\n".join([good, b"", line, good]))
    assert (reading.bad, reading.texts) == ([3], [["¿Hay cita?"]] * 2)


def test_a_part_that_lost_its_text_is_not_given_one(read):
    line = json_lines({"messages": [{"role": "assistant", "content": [{"type": "text", "text": None}]}]})
    assert "no text" in read("a.jsonl", line).skipped[1].reason


def test_a_line_past_the_limit_is_skipped_whole(read):
    reading = read("a.jsonl", json_lines("x" * 11 * 2**20, HELLO))
    assert (reading.bad, reading.bodies) == ([1], [HELLO])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("value", [[HELLO], HELLO])
@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_or_one_conversation_is_read_however_it_is_laid_out(read, encoding, value, indent):
    assert read("a.json", json.dumps(value, indent=indent, ensure_ascii=False).encode(encoding)).bodies == [HELLO]


def test_an_array_that_is_cut_keeps_what_came_before(read):
    reading = read("a.json", json.dumps([HELLO, 5, HELLO, HELLO])[:-20])
    assert (reading.bad, len(reading.bodies)) == ([2, 4], 2)


def test_a_zip_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("raiz.imports.readers.source.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TooLarge):
        read("a.zip", zipped({"chat.txt": "0" * 1001}))


@pytest.mark.parametrize(
    "content",
    [b"", b"PK\x03\x04cut", b"%PDF-1.7\n\x00\x01\x02" * 9, zipped({"a.jpg": "x"}), zipped({"xl/workbook.xml": "x"})],
)
def test_what_cannot_be_read_is_refused_with_a_reason(read, content):
    with pytest.raises(Unreadable):
        read("a.bin", content)


STARTS = [b"", b"{", b"[{", b"chat,rol,texto,fecha\n1,bot,", b"25/12/26, 9:05 - Ana: ", b"\xff\xfe"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(STARTS), st.binary(min_size=1) | st.text(min_size=1).map(str.encode))
def test_any_bytes_give_conversations_a_question_or_a_reason(read, start, rest):
    try:
        reading = read("a.txt", start + rest, {"business": "Ana"})
    except Unreadable as refusal:
        assert str(refusal)
    else:
        assert all(body["externalId"] and body["messages"] for body in reading.bodies)


def test_a_time_that_names_no_zone_is_in_the_agents(read):
    times = ["2026-12-20T09:00:00", "2026-12-20T09:00:00Z"]
    record = {"messages": [{"role": "contact", "text": "Hola", "sentAt": time} for time in times]}
    sent = [message["sentAt"] for message in read("a.jsonl", json_lines(record)).messages]
    assert sent == ["2026-12-20T09:00:00-05:00", "2026-12-20T09:00:00Z"]


def test_a_chat_log_keeps_its_releases(read):
    log = '{"messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b", "release": "v2"}]}'
    assert [message.get("release") for message in read("a.jsonl", log).messages] == [None, "v2"]
