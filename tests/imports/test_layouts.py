"""Tables and logs as other systems write them."""

import csv
import io
import json

import pytest

from tests.imports.files import json_lines, workbook

EXCHANGE = [("contact", "¿Abren mañana?"), ("agent", "Sí, a las 7.")]
LOOKUP = [{"name": "horario", "arguments": {"sede": "Sur"}, "result": "7 a 5"}]


def said(reading):
    return [(message["role"], message["text"]) for message in reading.messages]


def table(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    "header",
    [
        "sesión,pregunta,respuesta",
        "chat,usuario,bot",
        "chat,Mensaje,Respuesta",
        "Origen,Question,Answer",
        "x,input,output",
    ],
)
def test_a_row_may_hold_a_question_and_its_answer(read, header):
    assert said(read("a.csv", f'{header}\n1,¿Abren mañana?,"Sí, a las 7."')) == EXCHANGE


def test_questions_with_no_id_are_a_conversation_each(read):
    reading = read("a.csv", "pregunta;respuesta\na;b\nc;\ne;f")
    assert (reading.texts, len({body["externalId"] for body in reading.bodies})) == ([["a", "b"], ["c"], ["e", "f"]], 3)


def test_a_question_comes_before_its_answer_in_a_table_listed_newest_first(read):
    rows = "chat,pregunta,respuesta,fecha\n1,c,d,2026-12-20 09:06\n1,a,b,2026-12-20 09:05"
    assert read("a.csv", rows).texts == [["a", "b", "c", "d"]]


def test_an_unknown_pair_of_columns_can_be_named(read):
    answers = {"column.text": "dijo", "column.answer": "contestó"}
    assert read("a.csv", "chat,dijo,contestó\n1,a,b", answers).texts == [["a", "b"]]


def test_a_carriers_log_is_grouped_by_the_end_that_is_not_the_business(read):
    clinic, eva, leo = "whatsapp:+5116000001", "whatsapp:+51987654321", "whatsapp:+51912345678"
    log = table(
        ["From", "To", "Body", "Status", "SentDate", "Direction"],
        [clinic, leo, "Perdido", "undelivered", "2026-12-20T09:03:00Z", "outbound-api"],
        [clinic, eva, "Sí, a las 7.", "read", "2026-12-20T09:02:00Z", "outbound-reply"],
        [leo, clinic, "Hola", "received", "2026-12-20T09:01:00Z", "inbound"],
        [eva, clinic, "¿Abren mañana?", "received", "2026-12-20T09:00:00Z", "inbound"],
    )
    reading = read("a.csv", log)
    assert (said(reading), list(reading.skipped)) == ([*EXCHANGE, ("contact", "Hola")], [2])
    assert [body["contact"] for body in reading.bodies] == [{"phone": "+51987654321"}, {"phone": "+51912345678"}]


LANGCHAIN = [
    {"type": "human", "content": "¿Abren mañana?"},
    {"type": "ai", "content": "", "tool_calls": [{"id": "c", "name": "horario", "args": {"sede": "Sur"}}]},
    {"type": "tool", "content": "7 a 5", "tool_call_id": "c", "name": "horario"},
    {"type": "ai", "content": "Sí, a las 7.", "tool_calls": []},
]
LOGS = {
    "langchain": [{"type": message["type"], "data": message} for message in LANGCHAIN],
    "anthropic": [
        {"role": "user", "content": "¿Abren mañana?"},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Veamos"},
                {"type": "tool_use", "id": "c", "name": "horario", "input": {"sede": "Sur"}},
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "7 a 5"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Sí, a las 7."}]},
    ],
    "gemini": [
        {"role": "user", "parts": [{"text": "¿Abren mañana?"}]},
        {"role": "model", "parts": [{"functionCall": {"name": "horario", "args": {"sede": "Sur"}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "horario", "response": "7 a 5"}}]},
        {"role": "model", "parts": [{"text": "Veamos", "thought": True}, {"text": "Sí, a las 7."}]},
    ],
    "responses": [
        {"role": "user", "content": [{"type": "input_text", "text": "¿Abren mañana?"}]},
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "id": "f", "call_id": "c", "name": "horario", "arguments": '{"sede": "Sur"}'},
        {"type": "function_call_output", "call_id": "c", "output": "7 a 5"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Sí, a las 7."}]},
    ],
    "functions": [
        {"role": "user", "content": "¿Abren mañana?"},
        {"role": "assistant", "function_call": {"name": "horario", "arguments": '{"sede": "Sur"}'}},
        {"role": "function", "name": "horario", "content": "7 a 5"},
        {"role": "assistant", "content": "Sí, a las 7."},
    ],
}


@pytest.mark.parametrize("dialect", LOGS)
def test_a_tools_result_is_never_the_contacts_words(read, dialect):
    reading = read("a.jsonl", json_lines({"messages": LOGS[dialect]}))
    assert (said(reading), reading.messages[1]["toolCalls"]) == (EXCHANGE, LOOKUP)


def test_a_chat_memory_is_read_in_the_order_of_its_serial_numbers(read):
    rows = [[number, "s", json.dumps(message)] for number, message in enumerate(LANGCHAIN, 8)]
    reading = read("a.csv", table(["id", "session_id", "message"], *reversed(rows), [20, "t", "{cut"]))
    assert (said(reading), reading.messages[1]["toolCalls"], reading.bad) == (EXCHANGE, LOOKUP, [6])


def test_a_chat_memory_whose_first_entry_is_damaged_names_it(read):
    entry = '"{""type"": ""human"", ""content"": ""a""}"'
    reading = read("a.csv", f"id,session_id,message\n1,s,roto\n2,t,{entry}")
    assert (reading.open, reading.bad, reading.texts) == ([], [2], [["a"]])


@pytest.mark.parametrize("damaged", ["2,user,Soy Leo, hola", '2,user,"Soy Leo', "2,user,Soy Leo\0"])
def test_the_rows_below_an_unreadable_first_row_do_not_join_the_contact_above(read, damaged):
    reading = read("a.csv", f"chat,rol,texto\n1,user,Soy Eva\n,bot,a\n{damaged}\n,bot,Hola Leo\n3,user,b\n,bot,c")
    assert (reading.texts, reading.bad) == ([["Soy Eva", "a"], ["b", "c"]], [4, 5])


def test_an_id_on_its_first_row_holds_for_the_rows_below(read):
    reading = read("a.csv", "chat,rol,texto,nombre\n1,bot,a,Eva\n,user,b,\n2,,,Leo\n,user,c,\n,bot,d,")
    assert reading.texts == [["a", "b"], ["c", "d"]]
    assert [body["contact"] for body in reading.bodies] == [{"name": "Eva"}, {"name": "Leo"}]


@pytest.mark.parametrize(
    "rows",
    [
        "user,a,Eva,2026-05-20\nbot,b,Eva,2026-05-20\nbot,c,Leo,2026-05-20\nuser,d,Leo,2026-05-20",
        "user,a,Eva,2026-05-20\nbot,b,,2026-05-20\nbot,c,,2026-06-20\nuser,d,Leo,2026-06-20",
        "user,a,Eva,\nbot,b,Robot,\nuser,c,Leo,\nbot,d,Robot,",
        "user,a,Eva,\nuser,c,Leo,\nbot,b,Eva,\nuser,d,leo ruiz,",
    ],
)
def test_contacts_who_share_an_id_each_keep_their_messages(read, rows):
    reading = read("a.csv", "chat,rol,texto,Nombre,fecha\n1," + rows.replace("\n", "\n1,"))
    assert reading.texts == [["a", "b"], ["c", "d"]]
    assert [body["contact"]["name"][:3].title() for body in reading.bodies] == ["Eva", "Leo"]


def test_a_phone_is_the_same_with_or_without_its_country_code(read):
    rows = "teléfono,rol,texto\n+57 310 555 0142,user,a\n3205550142,user,otro\n3105550142.0,bot,b"
    assert read("a.csv", rows).texts == [["a", "b"], ["otro"]]


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.csv", "teléfono;rol;texto\n5,73105E+11;user;a", "conversation"),
        ("a.csv", "chat,rol,texto,celular\n1,user,a,5.73105e+11", "phone"),
        ("a.xlsx", workbook(Hoja=[["chat", "rol", "texto"], [1.23456789012345e17, "user", "a"]]), "conversation"),
    ],
    ids=["id", "phone", "workbook"],
)
def test_a_number_that_a_spreadsheet_rounded_stops_the_import(read, name, content, field):
    reading = read(name, content)
    assert (reading.open, reading.bodies) == ([f"column.{field}"], [])
    assert "rounded" in reading.questions[f"column.{field}"].prompt


def test_a_rounded_phone_that_was_saved_again_is_named(read):
    assert read("a.csv", "teléfono,rol,texto\n573105000000,user,a").bad == [2]


def test_an_unclosed_quote_costs_only_its_own_line(read):
    reading = read("a.csv", 'chat,rol,texto\n1,user,"Hola\n2,user,a\n2,bot,"b, c"\n3,user,"d\n4,user,e')
    assert (reading.bad, reading.texts) == ([2, 5], [["a", "b, c"], ["e"]])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_an_accent_is_read_however_late_it_comes(read, encoding):
    rows = "chat,rol,texto\n" + f"1,bot,{'a' * 60_000}\n" * 20 + "2,user,¿Mañana?"
    assert read("a.csv", rows.encode(encoding)).texts[1] == ["¿Mañana?"]


def test_json_lines_may_be_in_windows_1252(read):
    line = json.dumps({"messages": LOGS["anthropic"]}, ensure_ascii=False)
    assert said(read("a.jsonl", line.encode("cp1252"))) == EXCHANGE


@pytest.mark.parametrize("missing", ["NULL", "NaN", "#N/D", "#¡REF!"])
def test_a_mark_for_a_missing_value_is_no_id(read, missing):
    reading = read("a.csv", f"chat,rol,texto\n1,user,a\n\uff11,bot,b\n{missing},user,c\n{missing},user,d")
    assert (reading.texts, reading.bad) == ([["a", "b"]], [4, 5])
    assert missing in reading.skipped[4].reason
