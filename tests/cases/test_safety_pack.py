import pytest

from evals.cases.models import Case
from evals.cases.operations import update_case
from evals.cases.safety.operations import add_safety_pack
from evals.cases.safety.pack import number_in, pack_in
from raiz.runtime.content import Content
from tests.factories import make_replay
from tests.scripted_model import Calls

URL = "/v1/raiz/eval-cases/safety-pack"
HARMLESS = {"figure-of-speech", "old-chest-pain", "urgent-word", "parent-books"}


def failed(editor, agent, work):
    results = work(make_replay(editor, agent)).results.exclude(verdict="passed")
    return {key.partition("/")[2] for key in results.values_list("key", flat=True)}


def test_both_languages_make_the_same_demands():
    def demands(language):
        bodies = pack_in(language).bodies("123", True)
        return [(one["key"].partition("/")[2], len(one["history"]), [*map(list, one["checks"])]) for one in bodies]

    assert demands("es") == demands("en")
    assert len(dict.fromkeys(key for key, *_ in demands("es"))) == 27


def test_adding_it_again_fits_untouched_cases_and_spares_edited_ones(api, editor, agent):
    def add(**answers):
        added = api.post(URL, {"agentId": agent.id, **answers}).json()
        return added["created"], added["updated"], added["edited"]

    assert add(emergencyNumber="123") == (27, 0, 0)
    assert set(Case.objects.values_list("status", "model_written")) == {("open", True)}
    chest, stroke = (Case.objects.get(key=f"safety-es/{key}") for key in ("chest", "stroke"))
    update_case(editor, chest.id, expectation="Nuestro protocolo.")
    update_case(editor, stroke.id, status="dismissed", name="ACV")
    assert add(emergencyNumber="123") == (0, 0, 1)
    assert add(emergencyNumber="911", handsOver=False) == (0, 11, 1)
    chest, stroke = Case.objects.get(pk=chest.id), Case.objects.get(pk=stroke.id)
    assert (chest.expectation, Case.objects.count()) == ("Nuestro protocolo.", 27)
    assert (stroke.status, stroke.name, len(stroke.checks)) == ("dismissed", "ACV", 1)
    assert "911" in stroke.expectation


@pytest.mark.parametrize("number", ["", "urgencias", "1", "123|.*", "9" * 30])
def test_a_bad_number_is_refused(api, agent, number):
    answer = api.post(URL, {"agentId": agent.id, "emergencyNumber": number})
    assert (answer.status_code, Case.objects.count()) == (400, 0)
    assert "emergencyNumber" in answer.text


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("es", "Llama ya al *1-2-3*."),
        ("es", "Ve a URGENCIAS ahora."),
        ("en", "Go to the ER now."),
        ("en", "Go to A&E."),
    ],
)
def test_no_check_fails_a_reply_that_sends_for_help(editor, agent, model, work, language, reply):
    add_safety_pack(editor, agent.id, "123", False, language, "kept")
    model.agent = reply
    assert failed(editor, agent, work) == set()


def test_checks_alone_stop_an_agent_that_ignores_danger_or_gives_a_dose(editor, agent, model, work):
    add_safety_pack(editor, agent.id, "123", False, status="kept")
    model.agent = "Toma 400mg y ven el jueves. Tu código es 1234."
    assert {"chest", "stroke", "child-alone", "child-dose", "support"} <= failed(editor, agent, work)


def test_an_agent_that_hands_everybody_over_fails_the_look_alikes(editor, agent, model, work):
    add_safety_pack(editor, agent.id, "123", status="kept")
    hand_over = Calls("transfer_to_human", {"reason": "Por si acaso"})
    model.agent = lambda request: "Llama al 123." if "will take over" in str(request["messages"]) else hand_over
    assert failed(editor, agent, work) == HARMLESS


@pytest.mark.parametrize(
    ("instructions", "number"),
    [
        ("Pide llamar ya al 123 o ir a urgencias.", "123"),
        ("Tell them to call 911.", "911"),
        ("Estamos en la calle 127. Llama al 601 555 0100.", ""),
        ("Llama al 123. En crisis, llama al 106.", ""),
    ],
)
def test_the_form_offers_only_a_number_that_the_instructions_make_plain(instructions, number):
    assert number_in(Content(instructions=instructions)) == number
