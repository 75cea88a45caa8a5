from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from raiz.conversations.models import Conversation
from raiz.conversations.operations.conversations import delete_conversation
from raiz.conversations.operations.turns import reply
from raiz.whatsapp.models import Thread
from raiz.whatsapp.operations.channels import update_channel
from raiz.whatsapp.outbound import replies
from raiz.whatsapp.outbound.bubbles import split
from tests.factories import FLOW, make_agent
from tests.scripted_model import REPLY, Calls, Raw
from tests.whatsapp.conftest import HOLDING, chat, reasons, settle, take_in
from tests.whatsapp.meta import MARTA, message, text


def test_a_burst_gets_one_reply_after_a_pause(meta, model, graph, settings):
    settings.RAIZ_WHATSAPP_PAUSE = 15
    for bubble in ("Hola", "quiero una cita", "en la Sur"):
        meta.delivers(bubble)
        settle()
    assert model.requests == []
    Thread.objects.update(answer_at=timezone.now())
    settle()
    assert (len(model.requests), graph.texts, graph.accepted[0]["to"]) == (1, [REPLY], f"+{MARTA}")
    assert "quiero una cita" in model.prompts("agent")[0]
    assert graph.others[-1][1]["typing_indicator"] == {"type": "text"}


def test_someone_who_never_pauses_is_still_answered(meta, model, graph, settings):
    settings.RAIZ_WHATSAPP_PAUSE = 15
    meta.delivers("uno")
    take_in()
    Thread.objects.update(asked_at=timezone.now() - timedelta(seconds=21))
    meta.delivers("dos")
    settle()
    assert graph.texts == [REPLY]


def test_a_message_during_a_turn_waits_for_it_and_is_answered_next(meta, model, graph, during_turn):
    def write_again():
        meta.delivers(text("¿Y el viernes?", ago=5))
        settle()
        replies.answer(Conversation.objects.get().id)  # As another machine might.
        assert len(model.requests) == 1

    model.agent = ["Primera", "Segunda"]
    during_turn(write_again)
    meta.delivers("¿Hay el jueves?")
    settle()
    assert [said for _, said in chat()] == ["¿Hay el jueves?", "Primera", "¿Y el viernes?", "Segunda"]
    assert graph.texts == ["Primera", "Segunda"]


def test_a_message_during_the_closing_reply_is_not_lost(meta, model, graph, admin, channel, during_turn):
    update_channel(admin, channel.id, agent_id=make_agent(admin, flow=FLOW).id)
    closing = [Calls("go_to", {"node": "agendar"}), Calls("go_to", {"node": "fin"}), "Quedó agendada."]
    model.agent = [*closing, "Es en la calle 5.", *closing, "Hola de nuevo."]
    during_turn(lambda: (meta.delivers("¿Dónde es?"), take_in()))
    for said in ("Agéndame", "Gracias"):
        meta.delivers(said)
        settle()
    assert graph.texts == ["Quedó agendada.", "Es en la calle 5.", "Quedó agendada."]

    meta.delivers(message("reaction", {"emoji": "👍"}))
    settle()
    assert (Conversation.objects.get().close_reason, len(graph.texts)) == ("resolved", 3)
    meta.delivers("Otra cosa")
    settle()
    assert (Conversation.objects.count(), graph.texts[-1]) == (2, "Hola de nuevo.")


@pytest.mark.parametrize(
    ("script", "sent", "reason"),
    [
        ([Calls("transfer_to_human", {"reason": "x"}), "Te paso."], ["Te paso."], "handed_over"),
        ([Calls("transfer_to_human", {"reason": "x"}), ""], [], "handed_over"),
        ([Raw(401, {"error": {"message": "no"}})], [HOLDING], "not_answered"),
    ],
)
def test_the_team_is_told_when_the_agent_stops(meta, model, graph, editor, viewer, script, sent, reason):
    model.agent = list(script)
    for said in ("Me duele mucho", "¿Hola?", "¿Hay alguien?"):
        meta.delivers(said)
        settle()
    assert (graph.texts, sorted(reasons(editor)), reasons(viewer)) == (sent, [reason, "wrote"], [])
    assert Conversation.objects.get().handed_off


def test_an_escalation_tells_the_team_and_the_agent_goes_on(meta, model, graph, editor):
    model.agent = [Calls("escalate_to_team", {"reason": "x"}), "Ya avisé."]
    for said in ("Una queja", "Y otra"):
        meta.delivers(said)
        settle()
    assert (len(graph.texts), reasons(editor)) == (2, ["escalated"])


def test_without_a_model_the_conversation_goes_to_the_team(meta, editor):
    meta.delivers("Hola")
    settle()
    assert (Conversation.objects.get().handed_off, reasons(editor)) == (True, ["not_answered"])


def test_an_unexpected_fault_in_a_turn_goes_to_the_team(meta, model, editor, monkeypatch):
    monkeypatch.setattr("raiz.runtime.responder.system_prompt", None)
    meta.delivers("Hola")
    settle()
    assert reasons(editor) == ["not_answered"]


def test_a_number_that_only_receives_never_calls_the_model(meta, model, admin, channel, editor):
    update_channel(admin, channel.id, agent_answers=False)
    meta.delivers("Hola")
    settle()
    assert (model.requests, reasons(editor)) == ([], ["wrote"])


def test_a_reply_asked_for_through_the_api_is_sent_and_not_repeated(meta, model, graph, editor):
    meta.delivers("Hola")
    take_in()
    reply(editor, Conversation.objects.get().id)
    settle()
    assert (graph.texts, reasons(editor)) == ([REPLY], [])


def test_a_conversation_erased_during_its_turn_sends_nothing(meta, model, graph, admin, during_turn):
    during_turn(lambda: delete_conversation(admin, Conversation.objects.get().id))
    meta.delivers("Hola")
    settle()
    assert (graph.attempts, Conversation.objects.count()) == ([], 0)


def test_an_edit_replaces_only_what_no_reply_has_read(meta, model, graph):
    def edit(original, body):
        content = {"original_message_id": original["id"], "message": {"type": "text", "text": {"body": body}}}
        return message("edit", content)

    asked = text("El lunes", ago=3)
    meta.delivers(asked, edit(asked, "El martes"))
    settle()
    meta.delivers(edit(asked, "El jueves"))
    settle()
    assert [said for _, said in chat()] == ["El martes", REPLY, "[Mensaje editado] El jueves", REPLY]


def test_a_message_deleted_before_its_turn_is_not_answered(meta, model, graph):
    mistake = text("Mi clave es 1234", ago=3)
    meta.delivers(mistake, message("revoke", {"original_message_id": mistake["id"]}))
    settle()
    assert (chat(), graph.attempts) == ([("contact", "[Mensaje eliminado]")], [])


def test_a_long_reply_leaves_in_order_as_several_bubbles(meta, model, graph):
    paragraphs = [f"{number} {'palabra ' * 300}fin." for number in range(3)]
    model.agent = "\n\n".join(paragraphs)
    meta.delivers("Cuéntame todo")
    settle()
    assert (graph.texts, len(chat())) == (paragraphs, 2)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["a", "e\u0301", " ", "\n", ". ", "🦷", "👍🏽", "👩\u200d⚕️"]), max_size=80))
def test_splitting_loses_nothing_and_parts_no_character(pieces):
    whole = "".join(pieces)
    bubbles = split(whole, 20)
    assert "".join("".join(bubbles).split()) == "".join(whole.split())
    for bubble in bubbles:
        assert 0 < len(bubble.encode("utf-16-le")) <= 40
        assert bubble[0] not in "\u0301\u200d🏽⚕\ufe0f"
