import pytest
from django.urls import reverse

from evals.cases.models import Case
from evals.cases.operations import add_tool_result, digest_of, review_case, update_case
from evals.cases.views.queue import REVIEWED
from raiz.common.errors import InvalidInput
from tests.factories import EXPECTATION, bot, contact, make_case, make_conversation, make_kept_case, team


@pytest.fixture
def client(client, editor):
    client.force_login(editor.user)
    return client


def test_emptying_a_kept_case_does_not_make_its_bad_reply_the_standard_unasked(editor, agent):
    case = make_kept_case(editor, agent)
    with pytest.raises(InvalidInput):
        review_case(editor, case.id, REVIEWED, digest_of(case, REVIEWED), expectation=None)
    assert Case.objects.get().expectation == EXPECTATION
    assert review_case(
        editor, case.id, REVIEWED, digest_of(case, REVIEWED), was_good=True, expectation=None
    ).is_standard


def test_a_clash_shows_both_texts_and_overwrites_nothing(client, editor, agent):
    case = make_case(editor, make_conversation(editor, agent))
    update_case(editor, case.id, expectation="De otra persona.")
    typed = {"expectation": "La mía.", "status": "kept", "seen": digest_of(case, REVIEWED)}
    text = client.post(reverse("cases:show", args=[agent.id, case.id]), typed).text
    assert "La mía." in text
    assert "De otra persona." in text
    assert Case.objects.values_list("status", "expectation").get() == ("open", "De otra persona.")


def test_adding_a_tool_result_neither_clashes_with_ones_own_form_nor_hides_a_colleagues_edit(client, editor, agent):
    case = make_kept_case(editor, agent)
    url, typed = reverse("cases:show", args=[agent.id, case.id]), {"seen": digest_of(case, REVIEWED)}
    add_tool_result(editor, case.id, "buscar", {}, "Nada")
    client.post(url, typed | {"expectation": "La mía."})
    assert Case.objects.get().expectation == "La mía."

    typed = {"seen": digest_of(Case.objects.get(), REVIEWED)}
    update_case(editor, case.id, expectation="De otra persona.")
    add_tool_result(editor, case.id, "buscar", {}, "Algo")
    client.post(url, typed | {"expectation": "La mía, otra vez."})
    assert Case.objects.get().expectation == "De otra persona."


def test_greetings_after_a_hand_over_are_listed_apart_and_dismissed_together(client, editor, agent):
    for _ in range(3):
        make_conversation(editor, agent, [contact("Hola"), bot("Te paso."), team("Buenas, soy Luz.")], handedOff=True)
    real = make_case(editor, make_conversation(editor, agent))
    assert [row for row, _ in client.get(reverse("cases:queue", args=[agent.id])).context["rows"]] == [real]
    client.post(reverse("cases:dismiss_greetings", args=[agent.id]))
    assert list(Case.objects.exclude(status="dismissed")) == [real]


def test_keeping_many_leaves_out_replies_that_nobody_has_called_good(client, editor, agent):
    read, unread = (make_case(editor, make_conversation(editor, agent)) for _ in range(2))
    update_case(editor, unread.id, expectation=None)
    client.post(reverse("cases:change_many", args=[agent.id]), {"caseIds": [read.id, unread.id], "status": "kept"})
    assert list(Case.objects.filter(status="kept")) == [read]


def test_a_correction_is_marked_for_its_hand_over_and_for_naming_the_contact(client, editor, agent):
    messages = [contact("Hola"), bot("Te paso con recepción."), team("Hola, Ana.")]
    make_conversation(editor, agent, messages, handedOff=True, contact={"name": "Ana"})
    text = client.get(reverse("cases:queue", args=[agent.id]), {"status": "greetings"}).text
    assert text.count("Tras un traspaso") == 2
    assert "La respuesta preferida parece contener datos personales" in text


def test_a_result_for_the_same_call_replaces_the_old_one_and_can_be_removed(client, editor, agent):
    case = make_kept_case(editor, agent)
    for result in ("Nada", "El jueves"):
        case = add_tool_result(editor, case.id, "buscar", {"sede": "Sur"}, result)
    assert [known["result"] for known in case.tool_results] == ["El jueves"]
    url = reverse("cases:remove_tool_result", args=[case.id, 0])
    assert client.post(url, {"expectedVersion": case.version - 1}).status_code == 409
    client.post(url, {"expectedVersion": case.version})
    assert Case.objects.get().tool_results == []


@pytest.mark.parametrize("query", [{"status": "otro"}, {"cursor": "x"}, {"status": "\0"}])
def test_a_mangled_address_is_refused(client, agent, query):
    assert client.get(reverse("cases:queue", args=[agent.id]), query).status_code == 400
