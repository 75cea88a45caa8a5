from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from evals.cases.models import Case
from evals.cases.operations import update_case
from raiz.common.errors import Forbidden, InvalidState, NotFound
from raiz.conversations.models import Conversation
from raiz.whatsapp.models import Thread
from raiz.whatsapp.operations import chats
from tests.edge import call
from tests.factories import make_conversation, make_replay
from tests.scripted_model import REPLY, Raw
from tests.whatsapp.conftest import HOLDING, chat, reasons, settle, step, take_in
from tests.whatsapp.meta import message, text

BETTER = "También hay cupo mañana en la sede Centro."


@pytest.fixture
def answered(meta, model):
    meta.delivers(text("¿Tienen cita en la Norte?", ago=60))
    settle()
    return Conversation.objects.get()


def test_a_webhook_leads_to_a_reply_a_team_answer_to_a_case_and_the_case_to_a_replay(
    work, answered, api, graph, model, editor, agent
):
    assert graph.texts == [REPLY]
    assert api.post(f"/v1/raiz/conversations/{answered.id}/whatsapp/messages", {"text": BETTER}).status_code == 201
    settle()
    case = Case.objects.get()
    assert (graph.texts, case.source, case.preferred_response) == ([REPLY, BETTER], "correction", BETTER)
    assert not case.after_handover

    update_case(editor, case.id, status="kept")
    run = work(make_replay(editor, agent))
    settle()
    assert (run.status, run.summary["passed"]) == ("completed", 1)
    assert BETTER in model.prompts("judge")[-1]
    assert len(graph.attempts) == 2


def test_answering_silences_the_agent_until_it_is_handed_back(answered, meta, graph, editor):
    chats.send_answer(editor, answered.id, text=BETTER)
    meta.delivers("Mejor el jueves")
    settle()
    assert (graph.texts, reasons(editor)) == ([REPLY, BETTER], ["wrote"])
    chats.hand_back(editor, answered.id)
    settle()
    assert graph.texts == [REPLY, BETTER, REPLY]
    assert not editor.user.notifications.filter(read_at=None).exists()


def test_handing_back_after_a_failed_turn_answers_the_contact(meta, model, graph, editor):
    model.agent = [Raw(401, {"error": {"message": "no"}}), "Ya volví."]
    meta.delivers("Hola")
    settle()
    chats.hand_back(editor, Conversation.objects.get().id)
    settle()
    assert graph.texts == [HOLDING, "Ya volví."]


def test_handing_back_with_nobody_waiting_says_nothing(answered, meta, graph, editor):
    chats.take_over(editor, answered.id)
    meta.delivers("¿Y el precio?")
    take_in()
    chats.send_answer(editor, answered.id, text="Cuesta 50.")
    standing = chats.hand_back(editor, answered.id)
    settle()
    assert (graph.texts, standing.conversation.handed_off, reasons(editor)) == ([REPLY, "Cuesta 50."], False, [])


@pytest.mark.parametrize("when", ["during the turn", "before it leaves"])
def test_the_agent_does_not_talk_over_a_person(meta, model, graph, editor, during_turn, when):
    def step_in():
        chats.send_answer(editor, Conversation.objects.get().id, text=BETTER)

    meta.delivers("Hola")
    if when == "during the turn":
        during_turn(step_in)
    else:
        step(0, 1)
        step_in()
    settle()
    marks = chats.get_standing(editor, Conversation.objects.get().id).deliveries
    assert (graph.texts, [mark.status for mark in marks]) == ([BETTER], ["withheld", "sent"])


def test_the_api_sends_once_for_an_external_id_and_only_inside_the_window(answered, api, graph):
    url = f"/v1/raiz/conversations/{answered.id}/whatsapp"
    body = {"text": BETTER, "externalId": "crm-1"}
    assert [api.post(f"{url}/messages", body).status_code for _ in range(2)] == [201, 200]
    assert api.post(f"{url}/messages", body | {"text": "Otro"}).json()["error"]["code"] == "EXTERNAL_ID_CONFLICT"
    assert api.post(f"{url}/messages", {"text": " \n"}).status_code == 400
    settle()
    standing = api.get(url).json()
    assert graph.texts == [REPLY, BETTER]
    assert (standing["canAnswer"], standing["handedOff"], standing["deliveries"][1]["status"]) == (True, True, "sent")
    assert api.post(f"{url}/messages/{standing['deliveries'][1]['messageId']}/resend").status_code == 409
    assert [api.post(f"{url}/{action}").json()["handedOff"] for action in ("hand-back", "take-over")] == [False, True]

    Thread.objects.update(contact_wrote_at=timezone.now() - timedelta(hours=24))
    refused = api.post(f"{url}/messages", {"text": "Tarde"})
    assert (refused.status_code, refused.json()["error"]["code"], len(chat())) == (409, "WINDOW_CLOSED", 3)


def test_only_the_workspaces_editors_act_and_only_on_whatsapp(answered, viewer, outsider, editor, agent):
    imported = make_conversation(editor, agent)
    for actor, conversation, error in (
        (viewer, answered, Forbidden),
        (outsider, answered, NotFound),
        (editor, imported, InvalidState),
    ):
        with pytest.raises(error):
            chats.send_answer(actor, conversation.id, text="Hola")
        for operation in (chats.take_over, chats.hand_back):
            with pytest.raises(error):
                operation(actor, conversation.id)


def test_a_closed_conversation_reopens_for_an_answer_unless_there_is_a_newer_one(answered, meta, editor):
    call("conversations.close", editor, answered.id, closeReason="resolved")
    chats.send_answer(editor, answered.id, text=BETTER)
    assert (Conversation.objects.get().is_open, Case.objects.count()) == (True, 1)
    call("conversations.close", editor, answered.id)
    meta.delivers("Otra cosa")
    take_in()
    with pytest.raises(InvalidState) as refusal:
        chats.send_answer(editor, answered.id, text="Hola")
    assert refusal.value.details == {"conversationId": Conversation.objects.latest("id").id}


def test_an_echo_is_a_correction_that_follows_its_edits_and_is_never_sent(answered, meta, graph, model):
    first, second = text("Hay cupo mañna"), text("Chat equivocado")
    new_text = {"type": "text", "text": {"body": BETTER}}
    for echo, preferred in (
        (first, "Hay cupo mañna"),
        (second, "Hay cupo mañna\n\nChat equivocado"),
        (message("edit", {"original_message_id": first["id"], "message": new_text}), f"{BETTER}\n\nChat equivocado"),
        (message("revoke", {"original_message_id": second["id"]}), BETTER),
    ):
        meta.echoes(echo)
        settle()
        assert Case.objects.get().preferred_response == preferred
    conversation = Conversation.objects.get()
    assert (conversation.handed_off, conversation.message_count, conversation.preview) == (True, 3, BETTER)
    assert (graph.texts, len(model.requests)) == ([REPLY], 1)


def test_an_echo_that_arrives_late_still_follows_the_reply(answered, meta):
    meta.delivers("Gracias")
    take_in()
    meta.echoes(text(BETTER, ago=10))
    take_in()
    assert [role for role, _ in chat()] == ["contact", "agent", "team", "contact"]
    assert Case.objects.get().preferred_response == BETTER


def test_an_echo_opens_no_window(meta, editor):
    meta.echoes("Le recordamos su cita")
    settle()
    assert not chats.get_standing(editor, Conversation.objects.get().id).can_answer


def test_the_chat_takes_no_more_queries_as_it_grows(answered, client, editor):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert b'class="delivery"' in client.get(f"/conversations/{answered.id}").content
        return len(captured)

    client.force_login(editor.user)
    chats.send_answer(editor, answered.id, text="Uno")
    before = queries()
    for _ in range(4):
        chats.send_answer(editor, answered.id, text="Otro")
    assert queries() == before


@pytest.mark.parametrize("answered_meanwhile", [False, True])
def test_the_contact_gets_one_answer_when_a_turn_is_taken_over_and_handed_back(
    meta, model, graph, editor, during_turn, answered_meanwhile
):
    def step_in():
        conversation = Conversation.objects.get()
        chats.take_over(editor, conversation.id)
        if answered_meanwhile:
            chats.send_answer(editor, conversation.id, text=BETTER)
            chats.hand_back(editor, conversation.id)

    meta.delivers("Hola")
    during_turn(step_in)
    settle()
    chats.hand_back(editor, Conversation.objects.get().id)
    settle()
    assert graph.texts == [BETTER if answered_meanwhile else REPLY]
