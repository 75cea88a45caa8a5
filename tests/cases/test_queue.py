import pytest
from django.urls import reverse

from evals.cases.models import Case
from evals.cases.operations import update_case
from evals.cases.review import add_tool_result, review_case
from raiz.common.errors import InvalidInput
from tests.factories import EXPECTATION, bot, contact, make_case, make_conversation, make_kept_case, team


@pytest.fixture
def client(client, editor):
    client.force_login(editor.user)
    return client


def test_emptying_a_kept_case_does_not_make_its_bad_reply_the_standard_unasked(editor, agent):
    case = make_kept_case(editor, agent)
    with pytest.raises(InvalidInput):
        review_case(editor, case.id, {"expectation": " "})
    assert Case.objects.get().expectation == EXPECTATION
    assert review_case(editor, case.id, {"expectation": "", "wasGood": True}).is_standard


def test_a_clash_shows_both_texts_and_overwrites_nothing(client, editor, agent):
    case = make_case(editor, make_conversation(editor, agent))
    update_case(editor, case.id, {"expectation": "De otra persona."})
    typed = {"expectation": "La mía.", "status": "kept", "expectedVersion": case.version}
    text = client.post(reverse("cases:show", args=[agent.id, case.id]), typed).text
    assert "La mía." in text
    assert "De otra persona." in text
    assert Case.objects.values_list("status", "expectation").get() == ("open", "De otra persona.")


def test_a_correction_is_marked_for_its_hand_over_and_for_naming_the_contact(client, editor, agent):
    messages = [contact("Hola"), bot("Te paso con recepción."), team("Hola, Ana.")]
    make_conversation(editor, agent, messages, handedOff=True, contact={"name": "Ana"})
    text = client.get(reverse("cases:queue", args=[agent.id])).text
    assert text.count("Tras un traspaso") == 2
    assert "La respuesta preferida parece contener datos personales" in text


def test_a_result_for_the_same_call_replaces_the_old_one_and_can_be_removed(client, editor, agent):
    case = make_kept_case(editor, agent)
    for result in ("Nada", "El jueves"):
        case = add_tool_result(editor, case.id, {"name": "buscar", "arguments": {"sede": "Sur"}, "result": result})
    assert [known["result"] for known in case.tool_results] == ["El jueves"]
    url = reverse("cases:remove_tool_result", args=[case.id, 0])
    assert client.post(url, {"expectedVersion": case.version - 1}).status_code == 409
    client.post(url, {"expectedVersion": case.version})
    assert Case.objects.get().tool_results == []


@pytest.mark.parametrize("query", [{"status": "otro"}, {"cursor": "x"}, {"status": "\0"}])
def test_a_mangled_address_is_refused(client, agent, query):
    assert client.get(reverse("cases:queue", args=[agent.id]), query).status_code == 400
