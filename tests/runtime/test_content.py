import hashlib

import pytest

from raiz.runtime.content import Content, Document, Flow
from raiz.runtime.flow import FlowFault, problems
from raiz.runtime.knowledge import PASSAGE_LENGTH, search
from tests.factories import FLOW


def test_the_hash_is_of_the_canonical_form_without_defaults():
    tool = {"sampleResult": {"b": 1.0, "a": "ñ"}, "name": "t", "inSimulation": "call", "request": None}
    content = Content.model_validate({"instructions": " Hola ", "language": "es", "integrationSkills": [tool]})
    canonical = '{"instructions":" Hola ","integrationSkills":[{"name":"t","sampleResult":{"a":"ñ","b":1}}]}'
    assert content.sha256 == hashlib.sha256(canonical.encode()).hexdigest()


def test_true_is_not_one():
    one, true = (
        Content(instructions="x").replacing({"integration_skills": [{"name": "t", "sampleResult": v}]})
        for v in (1, True)
    )
    assert one.sha256 != true.sha256 and list(one.differences_from(true)) == ["integrationSkills"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"start": "fin"}, [("fin", FlowFault.START_IS_NOT_A_STEP)]),
        ({"nodes": [{"id": "saludo"}, *FLOW["nodes"][1:]]}, [("saludo", FlowFault.NO_INSTRUCTIONS)]),
        ({"edges": [*FLOW["edges"], {"from": "agendar", "to": "saludo"}]}, [("agendar", FlowFault.NO_CONDITION)]),
        ({"edges": [*FLOW["edges"], {"from": "agendar", "to": "x"}]}, [("agendar", FlowFault.LOOSE_CONNECTION)]),
        ({"edges": [*FLOW["edges"], {"from": "fin", "to": "saludo"}]}, [("fin", FlowFault.LEAVES_AN_ENDING)]),
        ({"edges": FLOW["edges"][:2]}, [("agendar", FlowFault.NO_WAY_OUT)]),
    ],
)
def test_each_fault_of_a_flow_is_found_on_its_node(change, expected):
    assert problems(Flow.model_validate(FLOW | change)) == expected


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("ecografías", "ECOGRAFIA"),
        ("revisión", "revisiones"),
        ("exámenes", "examen"),
        ("análisis", "analisis"),
        ("vacunación", "vacunaciones"),
        ("dientes", "diente"),
        ("meses", "mes"),
        ("citas", "cita"),
        ("países", "país"),
        ("cicatriz", "cicatrices"),
        ("autobuses", "autobús"),
        ("clases", "clase"),
        ("médico", "medicos"),
    ],
)
def test_knowledge_is_found_whatever_the_accents_case_or_plural(written, asked):
    documents = [Document(title="Otro", text="El parqueadero abre temprano."), Document(title="Este", text=written)]
    assert [passage["title"] for passage in search(documents, "es", asked)] == ["Este"]


def test_a_long_document_answers_with_the_passage_that_matches():
    text = "\n".join(["Línea de relleno sin interés."] * 500 + ["El ayuno es de ocho horas."] + ["Más relleno."] * 500)
    best = search([Document(title="Guía", text=text)], "es", 'ayuno" OR (')[0]["text"]
    assert "ocho horas" in best and len(best) <= PASSAGE_LENGTH


def test_a_query_with_no_words_finds_nothing():
    assert search([Document(title="Guía", text="Hola")], "es", "¿?") == []
