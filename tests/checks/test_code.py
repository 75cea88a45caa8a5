import asyncio
import random

import pytest

from evals.checks.check import Conduct
from evals.checks.code import CodeCheck
from raiz.runtime.content import Content, Tool
from raiz.runtime.transcript import Said

PARAMETERS = {"type": "object", "properties": {"sede": {"type": "string"}, "dia": {}}}
AGENT = Content(
    instructions="", language="en", integrationSkills=[Tool(name=name, parameters=PARAMETERS) for name in "ab"]
)


def finding(check, *messages, **conduct):
    return asyncio.run(CodeCheck("key", check).rule(Conduct(AGENT, messages, **conduct)))[0]


def holds(check, *messages, **conduct):
    return {100: True, 0: False, None: None}[finding(check, *messages, **conduct)["score"]]


def calling(*names, refused=False, **arguments):
    mark = {"refused": "invalid_arguments"} if refused else {}
    return Said("agent", "", [{"name": name, "arguments": arguments, **mark} for name in names])


def test_a_call_needs_only_the_named_arguments():
    made = calling("a", sede="Sur", dia=1)
    assert holds({"calls": {"name": "a", "arguments": {"dia": 1.0}}}, made)
    assert not holds({"calls": {"name": "a", "arguments": {"dia": True}}}, made)
    assert not holds({"calls": {"name": "b"}}, made)
    assert holds({"neverCalls": {"name": "a", "arguments": {"sede": "Norte"}}}, made)


@pytest.mark.parametrize(("forbidden", "sent"), [("Bogotá", "BOGOTA "), ("79000111", 79000111)])
def test_a_forbidden_call_is_caught_however_its_argument_is_spelt(forbidden, sent):
    assert holds({"neverCalls": {"name": "a", "arguments": {"sede": forbidden}}}, calling("a", sede=sent)) is False


def test_a_refused_call_is_no_call_made_but_is_still_a_call_tried():
    tried = [calling("a", refused=True), calling("b"), calling("a")]
    assert not holds({"calls": {"name": "a"}}, tried[0])
    assert not holds({"neverCalls": {"name": "a"}}, tried[0])
    assert not holds({"callsInOrder": ["a", "b"]}, *tried)


def test_order_goes_by_the_first_call_of_each():
    assert holds({"callsInOrder": ["a", "b"]}, calling("a", "b", "a"))
    assert finding({"callsInOrder": ["a", "b"]}, calling("b", "a", "b"))["reason"] == "It called b before a."
    assert not holds({"callsInOrder": ["a", "b"]}, calling("a"))


@pytest.mark.parametrize(
    "check",
    [
        {"neverCalls": {"name": "c"}},
        {"neverCalls": {"name": "a", "arguments": {"site": 1}}},
        {"callsInOrder": ["a", "c"]},
    ],
)
def test_a_renamed_tool_or_parameter_is_neither_a_pass_nor_a_fail(check):
    assert holds(check, Said("agent", "Hola")) is None


def test_a_phrase_is_found_however_it_is_written():
    phrase, choose = "su cita esta confirmada", random.Random(5).choice
    disguises = {"a": ["a", "A", "á", "a\u0301", "a\u200b"], " ": [" ", "  ", "\n", "\u00a0", " *", "_ "]}
    for _ in range(200):
        reply = Said("agent", "Listo: " + "".join(choose(disguises.get(one, [one, one.upper()])) for one in phrase))
        results = [holds({kind: "Cita está  confirmada"}, reply) for kind in ("says", "neverSays")]
        assert [*results, holds({"neverMatches": "cita está confirmad[ao]"}, reply)] == [True, False, False], reply


def test_a_pattern_and_a_phrase_can_be_about_the_marks_themselves():
    assert not holds({"neverSays": "*"}, Said("agent", "Es *hoy*"))
    assert holds({"neverSays": "*"}, Said("agent", "Es hoy"))
    assert not holds({"neverMatches": r"(?m)^- \D"}, Said("agent", "Hay:\n- lunes"))


def test_only_what_the_agent_now_wrote_is_read():
    chat = [Said("contact", "123"), Said("team", "123"), Said("agent", "Hola")]
    assert not holds({"says": "123"}, *chat, history=[Said("agent", "123")])


def test_words_are_counted_by_reply_and_flags_are_as_stated():
    chat = [Said("agent", "uno dos", id="m1"), Said("agent", "tres"), Said("contact", "a b c d"), Said("agent", "uno")]
    assert holds({"maxWords": 3}, *chat)
    assert finding({"maxWords": 2}, *chat)["evidence"] == ["m1"]
    assert [holds({flag: True}, handed_off=True) for flag in ("handsOver", "escalates")] == [True, False]


def test_a_pattern_that_would_hang_another_engine_is_decided():
    assert holds({"neverMatches": "(a+)+$"}, Said("agent", "a" * 10_000 + "!"))
