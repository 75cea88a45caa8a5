"""The parts that need no database: edits, leaks and the choice of held-back cases."""

import random

import pytest

from evals.cases.inputs import CaseInput
from evals.cases.models import Case
from evals.runs.improvements.edits import Edit, Fit, edited, texts_of
from evals.runs.improvements.evidence import held_back
from evals.runs.improvements.leaks import Leaks
from evals.runs.improvements.writer import EditWriter
from raiz.runtime.content import Content
from raiz.runtime.transcript import Reply, Said
from tests.factories import FLOW

CONTENT = Content.model_validate(
    {
        "instructions": "Atiendes en la sede Norte. Teléfono 6017451234. Sé breve. Sé amable.",
        "skills": [{"name": "Quejas", "instructions": "Discúlpate."}],
        "knowledge": [{"title": "Precios", "text": "Limpieza: $120.000"}],
        "flow": FLOW,
    }
)


def test_edits_reach_skills_and_steps_and_nothing_else():
    edits = [Edit("skill:Quejas", "", "Avisa."), Edit("step:agendar", " y confírmalo", "")]
    after = edited(CONTENT, edits)
    assert texts_of(after) == texts_of(CONTENT) | {
        "skill:Quejas": "Discúlpate.\nAvisa.",
        "step:agendar": "Busca un cupo.",
    }
    assert after.differences_from(CONTENT).keys() == {"skills", "flow"}
    assert [edit.fit(texts_of(after)) for edit in edits] == [Fit.APPLIED] * 2


def test_edits_give_the_same_text_in_any_order():
    edits = [Edit("instructions", "Sé breve.", "Sé amable. Y breve."), Edit("instructions", "Sé amable.", "Tutea.")]
    assert edited(CONTENT, edits) == edited(CONTENT, edits[::-1])
    assert edited(CONTENT, edits).instructions.endswith("Sé amable. Y breve. Tutea.")


@pytest.mark.parametrize(
    "edit",
    [
        Edit("step:fin", "", "Despídete."),
        Edit("instructions", "Sé", "Mantente"),
        Edit("instructions", "No está", ""),
        Edit("instructions", "", "Sé breve."),
        Edit("instructions", "breve. Sé", "corto. Sé"),
        Edit("instructions", "", "x" * 701),
        Edit("skill:Quejas", "Discúlpate.", ""),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(edit):
    writer, other = EditWriter(CONTENT, []), Edit("instructions", "Sé amable.", "Tutea.")
    assert writer._misfit(other, []) is None
    assert writer._misfit(edit, [other])


@pytest.mark.parametrize(
    ("text", "leaks"),
    [
        ("Ante dolor en el pecho o un desmayo, pide llamar al 123.", False),
        ("En la sede Norte, da el teléfono 601 7451234.", False),
        ("Para una crisis, da la línea 018000113113.", False),
        ("Consulta el precio con search_knowledge.", False),
        ("Si no quedan cupos, busca en la otra sede.", False),
        ("Si escribe zoraida, pasa a recepción.", True),
        ("Agenda pediatría para Tomás.", True),
        ("Saluda a [name 1].", True),
        ("El documento 1.030.655.128 ya existe.", True),
        ("Escribe a zq@correo.co.", True),
        ("La cita es la CA-4821.", True),
        ("La limpieza vale $120.000.", True),
        ("Responde: «Sí, recibimos tarjeta».", True),
        ("Si dicen «a mi hijo le duele mucho el pecho», remite.", True),
    ],
)
def test_what_counts_as_a_leak(text, leaks):
    calls = [{"name": "consultar", "arguments": {}, "result": {"codigo": "CA-4821"}}]
    said = "cc 1030655128, zq@correo.co, a mi hijo le duele mucho el pecho, es tomas"
    history, marked = [Said("agent", "Hola", calls), Said("contact", said)], Said("agent", "No quedan cupos.")
    given = CaseInput(history, None, None, original=Reply([*history, marked], 2, [marked]))
    expectation = "Decir que vale $120.000, dar la línea 018000113113, y usar el 1030655128."
    case = Case(expectation=expectation, preferred_response="Sí, recibimos tarjeta.")
    assert bool(Leaks(CONTENT, [(case, given, {"name": "Zoraida Quiñónez"})]).in_rule(text)) == leaks


def test_a_failure_with_no_twin_stays_with_the_writer():
    failing = {
        "a": "remitir a urgencias",
        "b": "negar descuentos",
        "c": "remitir a urgencias ya",
        "d": "pasar a recepción",
    }
    assert held_back(failing, list("efghijkl")) & failing.keys() == {"a"}
    del failing["c"]
    assert not held_back(failing, list("efghijkl")) & failing.keys()


def test_a_third_is_held_back_and_never_every_failure():
    dice = random.Random(7)
    for _trial in range(300):
        failing = {f"f{number}": dice.choice(["urgencias", "precios", ""]) for number in range(dice.randint(1, 15))}
        passing = [f"p{number}" for number in range(dice.randint(0, 15))]
        held, total = held_back(failing, passing), len(failing) + len(passing)
        assert len(held) == (total // 3 if total >= 6 else 0)
        assert failing.keys() - held
