import pytest
from django.urls import reverse

from evals.cases.models import Case
from evals.cases.operations import update_case
from tests.factories import EXPECTATION, make_case, make_conversation

TYPED = {"feedbackKind": "simpler", "expectation": "Responder en una frase.", "preferredResponse": ""}


@pytest.fixture
def conversation(editor, agent):
    return make_conversation(editor, agent, contact={"name": "Ana Rojas"})


@pytest.fixture
def url(client, editor, conversation):
    client.force_login(editor.user)
    return reverse("cases:feedback", args=[conversation.id, conversation.messages.last().id])


def test_feedback_makes_a_case_and_redraws_the_buttons(client, url):
    assert 'value="simpler" checked' in client.get(url, {"kind": "simpler"}).text
    response = client.post(url, TYPED)
    case = Case.objects.get()
    assert (case.feedback_kind, case.expectation) == ("simpler", TYPED["expectation"])
    assert f'id="{response["HX-Retarget"][1:]}"' in response.text


def test_an_expectation_written_meanwhile_is_shown_and_replaced_only_on_request(client, url, editor, conversation):
    case = update_case(editor, make_case(editor, conversation).id, status="dismissed")
    shown = client.post(url, TYPED).text
    assert EXPECTATION in shown
    assert TYPED["expectation"] in shown
    client.post(url, TYPED | {"expectedVersion": case.version - 1})
    assert Case.objects.get().expectation == EXPECTATION
    client.post(url, TYPED | {"expectedVersion": case.version})
    assert Case.objects.values_list("expectation", "status").get() == (TYPED["expectation"], "open")


def test_feedback_that_names_the_contact_is_saved_with_a_warning(client, url):
    assert "warning" in client.post(url, TYPED | {"expectation": "Saludar a Ana Rojas."})["HX-Trigger"]


def test_feedback_needs_an_expectation(client, url):
    assert "aria-invalid" in client.post(url, TYPED | {"expectation": " "}).text
    assert not Case.objects.exists()
