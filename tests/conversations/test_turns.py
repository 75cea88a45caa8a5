import pytest
from django.utils import timezone

from raiz.common.errors import InvalidState
from raiz.conversations.models import Conversation
from raiz.conversations.operations.conversations import start_test_chat
from raiz.conversations.operations.turns import TurnFailed, TurnInProgress, begin_turn, finish_turn, reply
from raiz.conversations.sweeps import fail_interrupted_turns
from raiz.runtime.turn import Turn
from tests.edge import call
from tests.factories import FLOW, contact, make_agent, make_conversation
from tests.scripted_model import REPLY, Calls, Raw


@pytest.fixture
def waiting(editor, agent, model):
    return make_conversation(editor, agent, [contact("Hola")])


def test_traffic_gets_the_live_agent_and_the_test_chat_the_draft(editor, agent, waiting, model):
    call("drafts.update", editor, agent.id, instructions="BORRADOR")
    chat = start_test_chat(editor, agent.id)
    call("conversations.addMessage", editor, chat.id, **contact("Hola"))
    live, tried = reply(editor, waiting.id), reply(editor, chat.id)
    assert (live.text, live.agent_version_id, tried.agent_version_id) == (REPLY, agent.live_id, None)
    assert ["BORRADOR" in prompt for prompt in model.prompts("agent")] == [False, True]


def test_the_next_turn_begins_where_the_last_ended_and_an_ending_closes(editor, model):
    conversation = make_conversation(editor, make_agent(editor, flow=FLOW), [contact("Quiero una cita")])
    model.agent = [Calls("go_to", {"node": "agendar"}), "¿Jueves?", Calls("go_to", {"node": "fin"}), "Listo."]
    reply(editor, conversation.id)
    call("conversations.addMessage", editor, conversation.id, **contact("Sí"))
    last = reply(editor, conversation.id)
    conversation.refresh_from_db()
    assert (last.node_id, last.end_node_id, conversation.close_label) == ("agendar", "fin", "Cita agendada")


def test_one_turn_runs_at_a_time_and_what_arrives_meanwhile_comes_after_it(editor, waiting):
    begun = begin_turn(waiting)
    call("conversations.addMessage", editor, waiting.id, **contact("¿Sigues ahí?"))
    with pytest.raises(TurnInProgress):
        reply(editor, waiting.id)
    finish_turn(begun, Turn(text="Buenas"))
    assert [said.text for said in waiting.transcript()] == ["Hola", "Buenas", "¿Sigues ahí?"]


def test_a_failed_turn_hands_over_and_the_agent_stays_silent(editor, waiting, model):
    model.agent = Raw(401)
    with pytest.raises(TurnFailed, match="refused the key"):
        reply(editor, waiting.id)
    call("conversations.addMessage", editor, waiting.id, **contact("¿Hola?"))
    with pytest.raises(InvalidState, match="handed over"):
        reply(editor, waiting.id)


def test_a_turn_that_is_overdue_hands_over_and_its_late_reply_is_kept_once(waiting):
    begun = begin_turn(waiting)
    Conversation.objects.update(turn_deadline=timezone.now())
    fail_interrupted_turns()
    assert finish_turn(begun, Turn(text="Tarde")) == finish_turn(begun, Turn(text="Tarde"))
    waiting.refresh_from_db()
    assert list(waiting.messages.values_list("error_code", "text"))[-2:] == [("INTERRUPTED", ""), (None, "Tarde")]
    assert waiting.handed_off and waiting.waiting_since
