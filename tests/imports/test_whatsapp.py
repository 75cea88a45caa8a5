import pytest

from raiz.imports.readers.items import Unreadable
from tests.imports.files import zipped

CLINIC = {"business": "Clínica Sur"}
ANDROID = """20/12/26, 12:05\u202fa.\xa0m. - Los mensajes y las llamadas están cifrados de extremo a extremo.
20/12/26, 12:05\u202fa.\xa0m. - Ana: Hola

Nombre: Ana
20/12/26, 12:06\u202fp.\xa0m. - Clínica Sur: A las 9 <Se editó este mensaje.>
20/12/26, 1:07\u202fp.\xa0m. - Ana: imagen omitida
"""
IOS = """\ufeff[12/20/26, 00:05:00] ~\u202fAna: \u200eMessages and calls are end-to-end encrypted.\r
[12/20/26, 00:05:00] ~\u202fAna: Hola

Nombre: Ana\r
[12/20/26, 12:06:00] Clínica Sur: A las 9 \u200e<This message was edited>\r
\u200e[12/20/26, 13:07:00] ~\u202fAna: \u200eimagen omitida\r
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", ANDROID), ("a.txt", IOS), ("a.zip", zipped({"foto.jpg": "x", "nota.txt": "x", "_chat.txt": IOS}))],
)
def test_every_phone_gives_the_same_conversation(read, name, content):
    reading = read(name, content, CLINIC)
    assert [tuple(message.values()) for message in reading.messages] == [
        ("contact", "Hola\n\nNombre: Ana", "2026-12-20T05:05:00+00:00"),
        ("agent", "A las 9", "2026-12-20T17:06:00+00:00"),
        ("contact", "imagen omitida", "2026-12-20T18:07:00+00:00"),
    ]
    assert (list(reading.skipped), reading.bad) == ([1], [])
    assert reading.bodies == read("a.txt", ANDROID, CLINIC).bodies


@pytest.mark.parametrize("answers", [{}, {"business": "Otra"}])
def test_the_business_must_be_one_of_the_authors(read, answers):
    reading = read("a.txt", ANDROID, answers)
    assert (reading.open, reading.bodies) == (["business"], [])
    assert list(reading.questions["business"].choices) == ["Ana", "Clínica Sur"]


def test_a_side_that_a_person_wrote_is_the_teams(read):
    assert read("a.txt", ANDROID, {"business": "clinica sur", "writtenBy": "person"}).messages[1]["role"] == "team"


def test_the_date_order_is_asked_for_only_when_the_file_leaves_it_open(read):
    assert read("a.txt", ANDROID.replace("20/12", "03/04"), CLINIC).open == ["dateOrder"]
    assert read("a.txt", ANDROID.replace("20/12", "04/04"), CLINIC).open == []
    assert read("a.txt", ANDROID, CLINIC | {"dateOrder": "mdy"}).messages[0]["sentAt"].startswith("2026-12-20")


def test_a_silence_of_a_day_starts_a_conversation(read):
    text = "20/12/26 09:00 - +57 300 1: a\n21/12/26 08:59 - Clínica Sur: b\n22/12/26 08:59 - Clínica Sur: c"
    reading = read("a.txt", text, CLINIC)
    assert reading.texts == [["a", "b"], ["c"]]
    assert [body["contact"] for body in reading.bodies] == [{"phone": "+573001"}] * 2


def test_a_chat_that_never_pauses_is_cut_where_a_conversation_is_full(read, monkeypatch):
    monkeypatch.setattr("raiz.conversations.limits.MAX_MESSAGES", 2)
    assert [len(texts) for texts in read("a.txt", ANDROID, CLINIC).texts] == [2, 1]


def test_offered_slots_and_pasted_chats_stay_inside_their_message(read):
    offer = "Hay:\n28/12/26 09:30 - Dra. Ruiz\n29/12/26 16:00\n[1/2/26, 10:00:00] Luis: pegado"
    text = f"20/12/26 09:00 - Clínica Sur: {offer}\n20/12/26 09:01 - Algo cambió\n20/12/26 09:02 - Ana: El 28"
    reading = read("a.txt", text, CLINIC)
    assert (reading.texts, list(reading.skipped)) == ([[offer, "El 28"]], [5])


def test_a_zip_may_hold_a_chat_for_each_contact(read):
    reading = read("a.zip", zipped({"Ana.txt": ANDROID, "Luis.txt": ANDROID.replace("Ana", "Luis")}), CLINIC)
    assert next(iter(reading.questions["business"].choices)) == "Clínica Sur"
    assert [body["contact"]["name"] for body in reading.bodies] == ["Ana", "Luis"]
    assert len({body["externalId"] for body in reading.bodies}) == 2


def test_messages_copied_with_no_year_are_refused_with_the_cause(read):
    with pytest.raises(Unreadable, match="no year"):
        read("a.txt", "[20/12, 9:41 a. m.] Ana: Hola", CLINIC)


def test_no_break_spaces_leave_a_message_its_author(read):
    copied = "[8:43, 21/12/2026] Óptica Faro: b".replace(" ", "\xa0")
    chat = f"[8:41, 21/12/2026] Ana: a\n{copied}\n[8:44, 21/12/2026] Óptica Faro: c"
    messages = read("a.txt", chat, {"business": "Óptica Faro"}).messages
    assert [(one["role"], one["text"]) for one in messages] == [("contact", "a"), ("agent", "b"), ("agent", "c")]
