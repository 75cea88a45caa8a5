from datetime import date, time

import pytest

from tests.imports.files import workbook

TABLE = """conversación,rol,mensaje,fecha
7,cliente,"Hola, ¿hay cita?",2026-12-20 09:05
8,paciente,Buenos días,2026-12-20 14:00
7,asesor,Soy Paula,2026-12-20 09:30
7,bot,"Sí:
mañana",2026-12-20 09:06
"""
TEXTS = [["Hola, ¿hay cita?", "Sí:\nmañana", "Soy Paula"], ["Buenos días"]]


def test_interleaved_rows_become_conversations_in_order_of_time(read):
    reading = read("a.csv", TABLE)
    assert reading.texts == TEXTS
    assert [message["role"] for message in reading.messages] == ["contact", "agent", "team", "contact"]
    assert reading.messages[0]["sentAt"] == "2026-12-20T14:05:00+00:00"


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.replace(",", ";").replace("Hola;", "Hola,").replace("\n", "\r\n").encode("cp1252"),
        TABLE.replace(",", "\t").replace("Hola\t", "Hola,").encode("utf-16"),
        f"sep=,\nInforme, diciembre\n,,,\n{TABLE}\n,,,\n".encode("utf-8-sig"),
        TABLE.replace("conversación,rol,mensaje,fecha", "conversationId, Sender ,TEXT,sent_at"),
        TABLE.replace("conversación,rol,mensaje,fecha", "SESSIONID,ROLE,BODY,SENTDATE"),
        TABLE.replace("conversación,", "ID de la conversación,").replace("2026-12-20", "20/12/26"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, saved):
    assert read("a.csv", saved).bodies == read("a.csv", TABLE).bodies


def test_unknown_columns_and_role_words_are_asked_about_before_anything_is_read(read):
    table = TABLE.replace("mensaje", "detalle").replace("asesor", "Mostrador")
    assert read("a.csv", table).open == ["column.text"]
    asked = read("a.csv", table, {"column.text": "detalle"})
    assert (asked.open, asked.bodies) == (["role.mostrador"], [])
    assert read("a.csv", table, {"column.text": "detalle", "role.mostrador": "team"}).texts == TEXTS


def test_a_column_of_names_is_not_taken_for_roles(read):
    rows = "".join(f"{n},Persona {n},Hola\n" for n in range(60))
    assert read("a.csv", "chat,autor,texto\n" + rows).open == ["column.role"]


@pytest.mark.parametrize(("other", "role"), [("bot", "team"), ("cliente", "agent")])
def test_an_agente_is_a_person_only_beside_a_bot(read, other, role):
    assert read("a.csv", f"chat,rol,texto\n1,agente,a\n1,{other},b").messages[0]["role"] == role


def test_a_date_order_that_the_file_leaves_open_is_asked_for(read):
    table = TABLE.replace("2026-12-20", "03/04/2026")
    assert read("a.csv", table).open == ["dateOrder"]
    assert read("a.csv", table, {"dateOrder": "mdy"}).messages[0]["sentAt"].startswith("2026-03-04")


def test_dates_in_both_orders_are_asked_about_and_the_others_are_bad(read):
    table = "chat,rol,texto,fecha\n1,bot,a,13/01/2026\n2,bot,b,01/13/2026"
    assert read("a.csv", table).open == ["dateOrder"]
    assert read("a.csv", table, {"dateOrder": "dmy"}).bad == [3]


def test_a_table_listed_newest_first_is_turned_round_within_a_minute_too(read):
    table = "chat,rol,texto,fecha\n1,bot,c,2026-12-20 09:06\n1,bot,b,2026-12-20 09:05\n1,user,a,2026-12-20 09:05"
    assert read("a.csv", table).texts == [["a", "b", "c"]]


def test_bad_rows_are_named_by_their_line(read):
    bad = ',bot,Sin chat,\n7,bot,Hola,ayer\n7,bot,Sí,2026-12-20,claro\n7,sistema,Cerrado,\n7,bot,"Abierta\nx\n'
    reading = read("a.csv", TABLE + bad)
    assert (reading.bad, list(reading.skipped), reading.texts) == ([7, 8, 9, 11], [7, 8, 9, 10, 11, 12], TEXTS)


def test_a_table_known_only_by_phone_is_cut_at_silences(read):
    reading = read("a.csv", "teléfono,rol,texto,fecha\n+57300,user,a,2026-12-20\n+57300,user,b,2026-12-22")
    assert reading.texts == [["a"], ["b"]]
    assert [body["contact"] for body in reading.bodies] == [{"phone": "+57300"}] * 2
    assert len({body["externalId"] for body in reading.bodies}) == 2


def test_every_sheet_that_has_the_columns_is_read(read):
    header = ["Chat", "Rol", "Texto", "Fecha", "Hora"]
    book = workbook(
        Resumen=[["Total", 2]],
        Marzo=[["Informe"], [], header, [7.0, "Cliente", 1032456789, date(2026, 3, 4), time(9, 5)]],
        Abril=[header, [7, "Bot", "Gracias", date(2026, 4, 3), time(0, 0)]],
    )
    reading = read("a.xlsx", book)
    assert (reading.texts, reading.bad) == ([["1032456789", "Gracias"]], [])
    assert [message["sentAt"][:16] for message in reading.messages] == ["2026-03-04T14:05", "2026-04-03T05:00"]


@pytest.mark.parametrize("day", ["2026-03-04", "2026-03-04 00:00:00", "2026-03-04 09:05"])
def test_a_time_in_its_own_column_joins_the_date(read, day):
    reading = read("a.csv", f"chat,rol,texto,fecha,hora\n1,bot,a,{day},9:05 a. m.")
    assert reading.messages[0]["sentAt"] == "2026-03-04T14:05:00+00:00"


def test_a_column_of_releases_labels_the_messages(read):
    table = "conversación,rol,mensaje,Versión del agente\n7,cliente,Hola,NULL\n7,bot,Buenas,1.10\n"
    assert [message.get("release") for message in read("a.csv", table).messages] == [None, "1.10"]
