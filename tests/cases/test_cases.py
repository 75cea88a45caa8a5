from dataclasses import replace

import pytest

from evals.cases.operations import list_cases, sample_cases, update_case
from raiz.common.access import Scope
from raiz.common.errors import Forbidden, InvalidInput
from raiz.conversations.operations.conversations import delete_conversation
from tests.edge import call
from tests.factories import EXPECTATION, bot, contact, make_case, make_conversation, make_kept_case, team


def test_any_bubble_names_the_reply_and_feedback_never_overwrites_an_expectation(editor, agent):
    conversation = make_conversation(editor, agent, [contact("Hola"), bot("Uno."), bot("Dos.")])
    _, first, second = conversation.transcript()
    case, again = make_case(editor, conversation, 2), make_case(editor, conversation, 1, expectation="Otra.")
    assert (again.id, again.reply_message_id, again.expectation) == (case.id, first.id, EXPECTATION)
    assert list_cases(editor, reply_message_id=second.id).rows == [case]


@pytest.mark.parametrize("last", [contact("x"), team("x"), bot("x", status="failed")], ids=str)
def test_only_a_completed_reply_can_be_a_case(editor, agent, last):
    with pytest.raises(InvalidInput):
        make_case(editor, make_conversation(editor, agent, [contact("Hola"), last]))


def test_team_messages_straight_after_a_reply_are_its_correction_until_it_is_reviewed(editor, agent):
    conversation = make_conversation(editor, agent)
    for text in ("En la Sur sí.", "El jueves."):
        call("conversations.addMessage", editor, conversation.id, **team(text))
    update_case(editor, agent.cases.get().id, status="kept")
    call("conversations.addMessage", editor, conversation.id, **team("¿Sigues ahí?"))
    case = agent.cases.get()
    assert (case.source, case.preferred_response) == ("correction", "En la Sur sí.\n\nEl jueves.")


def test_a_team_message_after_the_contacts_corrects_nothing(editor, agent):
    make_conversation(editor, agent, [contact("Hola"), bot("No."), contact("Vaya"), team("Te ayudo.")])
    assert not agent.cases.exists()


def test_a_correction_after_a_hand_over_is_marked(editor, agent):
    handing_over = bot("Te comunico.", toolCalls=[{"name": "transfer_to_human"}])
    make_conversation(
        editor,
        agent,
        [contact("Hola"), bot("No."), team("Sí."), contact("Ok"), handing_over, team("Hola")],
        handedOff=True,
    )
    assert [case.after_handover for case in agent.cases.order_by("id")] == [False, True]


def test_feedback_fills_in_and_reopens_a_dismissed_case_and_leaves_its_source(editor, agent):
    conversation = make_conversation(editor, agent, [contact("Hola"), bot("No."), team("Sí.")])
    update_case(editor, agent.cases.get().id, status="dismissed")
    case = make_case(editor, conversation, 1)
    assert (case.status, case.source, case.expectation, case.preferred_response) == (
        "open",
        "correction",
        EXPECTATION,
        "Sí.",
    )


def test_sampling_takes_each_reply_that_has_text_and_answers_the_contact_once(editor, agent):
    silent = bot("", toolCalls=[{"name": "buscar"}])
    said = [bot("Bienvenida."), contact("a"), silent, bot("Texto."), contact("b"), silent, contact("c"), bot("Fin.")]
    transcript = make_conversation(editor, agent, said).transcript()
    drawn = [sample_cases(editor, agent_id=agent.id, count=count).rows for count in (1, 5, 5)]
    assert [len(cases) for cases in drawn] == [1, 1, 0]
    assert {case.reply_message_id for case in agent.cases.all()} == {transcript[2].id, transcript[7].id}


def test_erasing_a_kept_case_takes_the_right_to_change_agents(editor, agent):
    case = make_kept_case(editor, agent)
    with pytest.raises(Forbidden):
        delete_conversation(replace(editor, scopes={Scope.WRITE_CONVERSATIONS}), case.conversation_id)
    delete_conversation(editor, case.conversation_id)
    assert not agent.cases.exists()
