import asyncio
import json
import random
import re
import unicodedata

import pytest

from evals.checks.masking.mask import Mask, MaskedModels
from evals.checks.material import DATA_HEADING, with_data
from raiz.llm.calls import Call, UserSays

ANA = {"name": "Ana María del Río", "phone": "+57 300 123 4567"}
SEPARATORS = ["", " ", "\xa0", "\u202f", "-", "\u2011", "\u2013", " - ", " \u2013 ", "/", ".", "\u200b"]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Soy ana maria, cc 52.987.654, ana@example.com", "Soy [name 1] [name 2], cc [number 3], [email 4]"),
        ("Llama al 3001234567 o al +57 (300) 123-4567", "Llama al [phone 1] o al [phone 1]"),
        ("cc52987654 y no 52 987 655, sino 52.987.654", "cc[number 1] y no [number 2], sino [number 1]"),
        ("52,345,678 o 52'345.678 o 52\u2019345.678", "[number 1] o [number 1] o [number 1]"),
        ("1020304050 300 123 4567 52987654", "[number 1] [phone 2] [number 3]"),
        ("310 765 4321 - 311 765 4321 o +57 3107654321", "[number 1] - [number 2] o [number 1]"),
        ("GODE561231HDFRRN09 o gode561231hdfrrn09", "[document 1] o [document 1]"),
        ("12.345.678-9 o 123456789", "[number 1] o [number 1]"),
        ("cc 52987654 10:30 am, sede 2 52987654", "cc [number 1] 10:30 am, sede 2 [number 1]"),
        ("4111 1111 1111 1234 y 4222 2211 1111 1234", "[number 1] y [number 2]"),
        ("Mi cédula es 52.987.000, código CITA-52987000", "Mi cédula es [number 1], código CITA-[number 1]"),
        ("Mari\u0301a, MARÍA, maria", "[name 1], [name 1], [name 1]"),
    ],
)
def test_the_same_value_gets_the_same_label_and_another_gets_another(text, masked):
    assert Mask(ANA)(text) == masked


NEEDED = [
    *("mañana del 2026-12-25T09:00:00-05:00 al 26.12.2026", "25/12/2026 - 26/12/2026", "temporada 2026-2027"),
    *("$ 1.234.567 o 1.534.500 pesos", "vale 1.250.500", "2.400.000", "de 80.000 - 120.000", "$1,234,567.50"),
    *("Llama al 123 / 911 / 106", "Línea de la Vida: 800 911 2000", "01 8000 112 137"),
    *("reserva CA-7305", "RES-20261225-001", "Tu código es 48213377", "abrimos 8-12 14-18", "9:00 10:30 11:15"),
    *("presión 180/120 190/130", "fiebre de 38.5 39.2 40.1"),
]


@pytest.mark.parametrize("text", NEEDED)
def test_what_a_verdict_hangs_on_stays(text):
    assert Mask(ANA)(text) == text


@pytest.mark.parametrize(
    ("name", "text", "masked"),
    [
        ("Dolores Paz", "Soy Dolores, tengo dolores en el pecho", "Soy [name 1], tengo dolores en el pecho"),
        ("Dolores Paz", "Hola, Dolores. A nombre de Dolores Paz", "Hola, [name 1]. A nombre de [name 1] [name 2]"),
        ("Dolores Quintero", "dolores quintero", "[name 1] [name 2]"),
        ("Dolores Cabeza", "Dolores de cabeza. Tengo Dolores. TENGO DOLORES", None),
        ("Dolores", "Hola, dolores fuertes", None),
        ("Socorro Mata", "¡Socorro! Esto me mata", None),
        ("Julio Domingo Cruz", "el domingo 5 de Julio, en la Cruz Roja", None),
        ("Sangre de mi corazón", "vomito sangre y me duele el corazón", None),
        ("Pedro Tobillo", "me torcí el tobillo", None),
    ],
)
def test_a_name_that_is_also_a_word_is_masked_only_as_a_name(name, text, masked):
    assert Mask({"name": name})(text) == (masked or text)


def test_tool_calls_are_masked_like_text_but_for_their_prices_and_the_names_of_fields():
    said = ["52.987.654", {"cc": 52987654, "precio": 1534500, "1020304050": {"Ana": 1020304050.0, "ana": 0.5}}]
    assert Mask(ANA)([*said, "Son 1.534.500"]) == [
        "[number 1]",
        {"cc": "[number 1]", "precio": 1534500, "[number 2]": {"[name 3]": "[number 2]", "ana": 0.5}},
        "Son 1.534.500",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_however_it_is_typed_no_personal_value_is_left_and_nothing_else_changes(seed):
    chance = random.Random(seed)

    def typed(digits):
        cuts = sorted(chance.sample(range(1, len(digits)), chance.randrange(5)))
        groups = [digits[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        return "".join(group + chance.choice(SEPARATORS) for group in groups[:-1]) + groups[-1]

    for _ in range(200):
        phone, document = str(chance.randrange(3 * 10**9, 4 * 10**9)), chance.randrange(10**7, 10**8)
        name = chance.choice(["Muñoz", "Inés", "Gonçalves", "Agüero"])
        spelt = unicodedata.normalize(
            chance.choice(["NFC", "NFD"]), chance.choice([str.upper, str.lower, str.title])(name)
        )
        grouped = re.sub(",", lambda _: chance.choice([".", ",", "'", "\u2019"]), f"{document:,}")
        parts = [
            (chance.choice(["", "+57 ", "57", "(+57) "]) + typed(phone), "phone"),
            (typed(phone), "phone"),
            (f"cc {grouped}", "cc number"),
            (f"cc {document}", "cc number"),
            (spelt, "name"),
            *((text, text) for text in chance.sample(NEEDED, 3)),
        ]
        chance.shuffle(parts)
        text = "; ".join(part for part, _ in parts)
        masked = Mask({"name": name, "phone": f"+57{phone}"})(text)
        assert re.sub(r"\[(\w+) \d\]", r"\1", masked) == "; ".join(shown for _, shown in parts), text
        assert len(set(re.findall(r"\[\w+ \d\]", masked))) == 3, text


class Echo:
    async def complete(self, call, allowance):
        return json.loads(call.system.partition(DATA_HEADING)[2] or "{}"), json.loads(call.entries[0].text)


def sent(shared, material):
    call = Call(model="judge", system=with_data("Judge.", shared), entries=[UserSays(json.dumps(material))])
    return asyncio.run(MaskedModels(Echo(), Mask(ANA)).complete(call, None))


def test_the_clinics_own_details_stay_and_a_namesake_reads_the_same_everywhere():
    shared = {"agent": "Central: +57 601 555 1234, citas@example.com. Atiende la Dra. Ana Ruiz."}
    said = ["Llama al 555-1234 o al 601 555 1235, o a citas@example.com. Te verá la Dra. Ana Ruiz."]
    assert sent(shared, {"transcript": said}) == (
        {"agent": shared["agent"].replace("Ana", "[name 1]")},
        {"transcript": [said[0].replace("Ana", "[name 1]").replace("601 555 1235", "[number 2]")]},
    )


def test_a_proposals_writer_reads_the_number_that_feedback_asks_for_but_not_the_patients():
    material = {"history": ["Soy la 52987654"], "feedback": "Dar el 601 555 1234 a la 52987654"}
    assert sent({}, material)[1]["feedback"] == "Dar el 601 555 1234 a la [number 1]"
