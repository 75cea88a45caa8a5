import html
import re

import pytest
from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st

from raiz.llm.calls import ModelSays, ToolRequest
from raiz.runtime.formatting import as_html, from_markdown
from raiz.runtime.reply import MAX_REPLY_LENGTH, TEAM_MARK, Flaw
from raiz.runtime.transcript import Said
from tests.factories import SLOTS_TOOL
from tests.scripted_model import Calls

HAND_OVER = [ToolRequest("1", "transfer_to_human", '{"reason": "urgencia"}')]
CALLS_AS_TEXT = [
    '<tool_call>{"name": "buscar_cupos", "arguments": {}}</tool_call>',
    'Un momento.\n```json\n{"name": "inventada",\n "parameters": {"sede": "Sur"}}\n```',
    '{"arguments": {}, "name": "buscar_cupos"}',
    '[TOOL_CALLS]buscar_cupos{"sede": "Sur"}',
    "<function=buscar_cupos>",
    'Ya miro. buscar_cupos(sede="Sur")',
    'go_to {"node": "fin"}',
    "transfer_to_human()",
    '<tool_response>\n{"estado": "confirmada", "codigo": "CA-5512"}\n</tool_response>',
    "Listo. <function_results>confirmada</function_results>",
    '[TOOL_RESULTS]{"cupos": []}',
    '```tool_outputs\n{"cupos": []}\n```',
]
NO_REPLIES = [
    *((text, Flaw.CALL_AS_TEXT) for text in CALLS_AS_TEXT),
    (ModelSays("I can't help with that.", is_refusal=True, is_cut_off=True), Flaw.REFUSAL),
    ("x" * (MAX_REPLY_LENGTH + 1), Flaw.TOO_LONG),
]


@pytest.mark.parametrize(
    ("last", "reply"),
    [
        ("", "Llama al 123."),
        ("Llama al 123.", "Llama al 123."),
        ("Ya te atienden.", "Llama al 123.\n\nYa te atienden."),
    ],
)
def test_text_beside_a_call_is_sent_once_and_in_order(take_turn, last, reply):
    assert take_turn(ModelSays("Llama al 123.", HAND_OVER), last)[0].text == reply


@pytest.mark.parametrize(("answer", "flaw"), NO_REPLIES, ids=range(len(NO_REPLIES)))
def test_what_is_no_reply_is_asked_for_once_more_and_then_fails_the_turn(take_turn, answer, flaw):
    mended, (first, second) = take_turn(answer, "Hay cupo.", integrationSkills=[SLOTS_TOOL])
    assert (mended.text, mended.failure) == ("Hay cupo.", None)
    assert "was not sent" in second.situation and second.entries == first.entries
    failed, calls = take_turn(answer, integrationSkills=[SLOTS_TOOL])
    assert (failed.text, failed.failure.flaw, len(calls)) == ("", flaw, 2)


def test_the_calls_of_a_dropped_answer_are_not_made(take_turn):
    turn, _ = take_turn(ModelSays("<tool_call>", HAND_OVER), "Hola")
    assert (turn.text, turn.tool_calls, turn.handed_off) == ("Hola", [], False)


def test_the_length_is_that_of_the_whole_reply(take_turn):
    half = MAX_REPLY_LENGTH // 2
    assert take_turn(ModelSays("a" * half, HAND_OVER), "b" * (half + 1))[0].failure.flaw == Flaw.TOO_LONG


def test_a_tools_name_may_be_used_as_a_word(take_turn):
    text = "Miré la agenda (lunes a viernes) y la agenda(sábados): hay cupo."
    assert take_turn(text, integrationSkills=[{"name": "agenda"}])[0].text == text


def test_the_teams_mark_is_never_sent_and_markdown_is_converted(take_turn):
    assert take_turn(f"{TEAM_MARK}\nEs el **jueves**.")[0].text == "Es el *jueves*."


@pytest.mark.parametrize(
    ("call", "refused"),
    [
        (Calls("inventada"), "unknown_tool"),
        (Calls("buscar_cupos", {"sede": 3}), "invalid_arguments"),
        (Calls("buscar_cupos", {"sede": "Sur"}), None),
    ],
)
def test_a_call_records_whether_it_reached_its_tool(take_turn, call, refused):
    assert take_turn(call, "Listo", integrationSkills=[SLOTS_TOOL])[0].tool_calls[0].get("refused") == refused


@pytest.mark.parametrize(
    ("markdown", "sent"),
    [
        ("**Jueves** a las ~~9~~ 10", "*Jueves* a las ~9~ 10"),
        ("***Ojo*** y **muy *muy* claro**", "_*Ojo*_ y *muy _muy_ claro*"),
        ("## Precios\n- **Limpieza:** $90.000", "*Precios*\n- *Limpieza:* $90.000"),
        ("### **Precios**", "*Precios*"),
        ("[Mapa](https://x.co/a_b?q=ñ) o [https://x.co](https://x.co)", "Mapa (https://x.co/a_b?q=ñ) o https://x.co"),
        ("Uno\n\n---\n\nDos", "Uno\n\nDos"),
        ("| Día | Hora |\n|---|---|\n| **Lunes** | 9 | extra |", "Día | Hora\n*Lunes* | 9 | extra"),
        ("```text\n**tal cual**\n```", "```\n**tal cual**\n```"),
    ],
)
def test_markdown_becomes_whatsapps_formatting(markdown, sent):
    assert from_markdown(markdown) == sent


@pytest.mark.parametrize(
    "text",
    [
        "*Jueves*, _quizá_ ~no~ `CA-1`",
        "3) Tres\n7) Siete\n    * dentro\n> cita",
        "Tus números: 310***4567 y 320***1234. 2*3*4",
        "ana_maria_r@x.co https://x.co/__a__/b <b> &amp; [1] #3 C:\\temp",
    ],
)
def test_what_is_not_markdown_stays_as_it_is(text):
    assert from_markdown(text) == text


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("*Hoy* _a las *9*_ ~no~", "<strong>Hoy</strong> <em>a las <strong>9</strong></em> <s>no</s>"),
        ("- uno\n> *dos*\n`*tres*`", "• uno\n<q><strong>dos</strong></q>\n<code>*tres*</code>"),
        ("a_b_c 2*3*4 * x * https://x.co/_a_/", "a_b_c 2*3*4 * x * https://x.co/_a_/"),
        ("*<img src=x>*", "<strong>&lt;img src=x&gt;</strong>"),
    ],
)
def test_whatsapps_formatting_is_drawn(text, drawn):
    assert as_html(text) == drawn


def test_a_chat_draws_the_formatting_and_nothing_else():
    bubble = render_to_string("cotton/said.html", {"said": Said("agent", "*Hoy* <b>")})
    assert "<strong>Hoy</strong> &lt;b&gt;" in bubble


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*'*_~`#|>-<&"[]() \n', "**", "```", "---", "A", "B", "1"])).map("".join))
def test_no_letter_or_digit_is_lost_and_only_our_own_tags_are_drawn(text):
    assert sorted(re.findall("[AB1]", from_markdown(text))) == sorted(re.findall("[AB1]", text))
    untagged = re.sub("</?(strong|em|s|code|q)>", "", as_html(text))
    assert not set('<>"') & set(untagged)
    assert re.findall("[AB1<&]", html.unescape(untagged)) == re.findall("[AB1<&]", text)
