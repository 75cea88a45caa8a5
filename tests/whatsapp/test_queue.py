"""Nobody drops out of the team's queue."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from evals.checks.material import describe_message
from raiz.agents.operations.agents import delete_agent
from raiz.common.errors import InvalidState
from raiz.conversations.models import Conversation, Message
from raiz.conversations.operations.turns import begin_turn
from raiz.conversations.sweeps import close_idle, fail_interrupted_turns
from raiz.whatsapp.models import Channel, Delivery, Thread
from raiz.whatsapp.operations import channels, chats
from raiz.whatsapp.outbound.sender import give_up_on_unconfirmed
from tests.edge import call
from tests.factories import make_agent
from tests.scripted_model import REPLY, Calls, Raw
from tests.whatsapp.conftest import HOLDING, age, settle, step, take_in
from tests.whatsapp.fake_graph import HANG_UP, refusal
from tests.whatsapp.meta import message, text

TRANSFER = Calls("transfer_to_human", {"reason": "Dolor en el pecho"})
REFUSED_KEY = Raw(401, {"error": {"message": "no"}})
DAY = timedelta(hours=25)


def waiting_since():
    return Conversation.objects.get().waiting_since


@pytest.fixture
def handed_over(meta, model):
    model.agent = [TRANSFER, "Te paso con una persona."]
    meta.delivers(text("Me duele el pecho", ago=30))
    settle()
    return Conversation.objects.get()


@pytest.fixture
def page(client, admin):
    client.force_login(admin.user)
    return lambda name, *ids: client.get(reverse(name, args=ids)).text


def test_a_contact_who_was_handed_over_and_never_answered_stays_in_the_queue(handed_over, editor, api):
    assert handed_over.waiting_since == handed_over.messages.first().sent_at
    age(DAY)
    close_idle()
    (listed,) = api.get("/v1/raiz/conversations?needsTeam=true").json()["data"]
    assert (listed["status"], bool(listed["waitingSince"])) == ("open", True)
    with pytest.raises(chats.WindowClosed):
        chats.hand_back(editor, handed_over.id)
    call("conversations.close", editor, handed_over.id)
    assert waiting_since() is None


def test_the_wait_ends_only_when_a_persons_message_is_accepted(handed_over, meta, graph, editor, page):
    graph.script = [refusal(131026)]
    sent = chats.send_answer(editor, handed_over.id, text="Soy Ana, ya te llamo.").row
    assert waiting_since() == handed_over.waiting_since
    settle()
    assert waiting_since() == handed_over.waiting_since
    chats.send_again(editor, handed_over.id, sent.id)
    settle()
    meta.delivers(message("reaction", {"emoji": "👍"}))
    settle()
    assert waiting_since() is None
    assert f'<span class="message-author">{editor.name}</span>' in page("conversations:show", handed_over.id)
    age(DAY)
    close_idle()
    assert Conversation.objects.get().close_reason == "handoff"


def test_what_a_contact_writes_while_an_answer_is_leaving_still_waits(handed_over, meta, graph, editor):
    chats.send_answer(editor, handed_over.id, text="¿Desde cuándo?")
    meta.delivers("Ahora me falta el aire")
    step(0, 1)
    settle()
    meta.reports(graph.accepted[-1], "read")
    settle()
    assert waiting_since() == Message.objects.last().sent_at


def test_an_answer_from_the_business_app_ends_the_wait(handed_over, meta):
    meta.echoes("Ya te llamo")
    settle()
    assert waiting_since() is None


def test_handing_back_after_a_hand_over_line_has_the_agent_answer(handed_over, model, graph, editor):
    model.agent = "Sigo contigo."
    chats.hand_back(editor, handed_over.id)
    assert waiting_since() is not None
    settle()
    assert (graph.texts[-1], waiting_since()) == ("Sigo contigo.", None)
    assert "handed this conversation back" in model.prompts("agent")[-1]


def test_handing_back_after_a_failed_delivery_sends_the_reply_without_another_turn(meta, model, graph, editor):
    graph.script = [refusal(131026)]
    meta.delivers("Hola")
    settle()
    chats.hand_back(editor, Conversation.objects.get().id)
    assert waiting_since() is not None
    settle()
    assert (graph.texts, len(model.requests), waiting_since()) == ([REPLY], 1, None)


@pytest.mark.parametrize("steps", [(0,), (0, 1)])
def test_a_contact_is_not_lost_while_raiz_is_stopped_for_a_day(meta, model, steps):
    meta.delivers("Hola")
    step(*steps)
    age(DAY)
    close_idle()
    settle()
    assert (Conversation.objects.get().is_open, bool(waiting_since())) == (True, True)


def test_moving_a_number_neither_hides_those_who_wait_nor_lets_them_be_deleted(
    handed_over, admin, agent, channel, page
):
    other = make_agent(admin, name="Nuevo")
    channels.update_channel(admin, channel.id, agent_id=other.id)
    assert f"{reverse('conversations:list', args=[agent.id])}?tab=waiting" in page("conversations:list", other.id)
    with pytest.raises(InvalidState):
        delete_agent(admin, agent.id)
    call("conversations.close", admin, handed_over.id)
    delete_agent(admin, agent.id)


def test_switching_the_agent_on_answers_those_who_wrote_meanwhile_and_nobody_that_a_person_has(
    meta, model, graph, admin, channel
):
    channels.update_channel(admin, channel.id, agent_answers=False)
    meta.delivers(text("Hola", sender="573000000001"), text("Hola", sender="573000000002"))
    settle()
    chats.take_over(admin, Thread.objects.get(phone="573000000002").pk)
    channels.update_channel(admin, channel.id, agent_answers=True)
    settle()
    assert [(sent["to"], sent["text"]["body"]) for sent in graph.accepted] == [("+573000000001", REPLY)]
    assert Thread.objects.get(conversation__waiting_since__isnull=False).phone == "573000000002"


def test_a_contact_gets_one_holding_message_which_no_agent_reads(meta, model, graph, admin, channel):
    channels.update_channel(admin, channel.id, holding_message="Ya te escribe alguien.")
    model.agent = REFUSED_KEY
    for said in ("Hola", "¿Hola?"):
        meta.delivers(said)
        settle()
        chats.hand_back(admin, Conversation.objects.get().id)
        settle()
    assert (graph.texts, bool(waiting_since())) == (["Ya te escribe alguien."], True)
    assert "Ya te escribe" not in model.prompts("agent")[-1]


def test_with_no_model_the_contact_gets_the_holding_message_and_the_channel_says_why(meta, graph, page):
    meta.delivers("Hola")
    settle()
    assert (graph.texts, Channel.objects.get().turn_problem) == ([HOLDING], "MODEL_NOT_CONFIGURED")
    assert "No hay un modelo conectado" in page("whatsapp:channels")


def test_once_the_key_is_mended_those_that_only_the_fault_handed_over_go_back_together(
    handed_over, meta, model, graph, admin, agent, api, page
):
    model.agent = REFUSED_KEY
    meta.delivers(*(text("Hola", sender=f"57300000000{number}") for number in range(4)))
    settle()
    chats.take_over(admin, Thread.objects.get(phone="573000000003").pk)
    assert "OPENAI_API_KEY" in page("whatsapp:channels")
    assert channels.check_channel(admin, Channel.objects.get().id)[-1].advice
    assert admin.user.notifications.filter(facts__code="MODEL_UNAUTHORIZED").count() == 1

    model.agent = REPLY
    assert api.post(f"/v1/raiz/agents/{agent.id}/whatsapp/hand-back").json() == {"count": 3}
    settle()
    assert (graph.texts.count(REPLY), Channel.objects.get().turn_problem) == (3, "")
    assert Conversation.objects.exclude(waiting_since=None).count() == 2


@pytest.mark.parametrize("doubt", ["a turn was cut short", "a reply is unconfirmed"])
def test_what_may_have_happened_is_never_done_again_together_with_others(meta, model, graph, editor, agent, doubt):
    meta.delivers("Agéndame")
    take_in()
    if doubt == "a turn was cut short":
        begin_turn(Conversation.objects.get())
    else:
        graph.script = [HANG_UP]
        settle()
    age(timedelta(minutes=5))
    fail_interrupted_turns()
    give_up_on_unconfirmed()
    settle()
    assert (bool(waiting_since()), chats.hand_back_after_faults(editor, agent.id).count) == (True, 0)


@pytest.mark.parametrize("code", [131037, 130497, 131045, 999999])
@pytest.mark.parametrize("when", ["at once", "in a status"])
def test_the_channel_shows_why_meta_refuses_until_a_message_arrives(
    meta, model, graph, admin, channel, page, code, when
):
    graph.script = [refusal(code)] if when == "at once" else []
    meta.delivers("Hola")
    settle()
    if when == "in a status":
        meta.reports(graph.accepted[0], "failed", code)
        settle()
    assert str(code) in channels.check_channel(admin, channel.id)[-1].advice
    assert f"({code})" in page("whatsapp:channels")
    chats.hand_back_after_faults(admin, channel.agent_id)
    settle()
    meta.reports(graph.accepted[-1], "delivered")
    settle()
    assert (Channel.objects.get().problem, waiting_since()) == ("", None)


def test_neither_the_agent_nor_a_judge_reads_an_undelivered_reply_as_said(meta, model, graph, editor):
    model.agent, graph.script = ["Tu cita es el jueves.", REPLY], [refusal(131026)]
    for said in ("Agéndame", "¿Hola?"):
        meta.delivers(said)
        settle()
    chats.hand_back(editor, Conversation.objects.get().id)
    settle()
    judged = [describe_message(said) for said in Conversation.objects.get().transcript()]
    assert (graph.texts, judged[1]) == ([REPLY], {"from": "agent", "notDelivered": True})
    assert "jueves" not in model.prompts("agent")[-1]


@pytest.mark.parametrize(("phone", "allowed"), [("5215512345678", "+525512345678"), ("5491123456789", "+541123456789")])
def test_a_test_number_reaches_mexico_and_argentina(meta, model, graph, phone, allowed):
    graph.script = [refusal(131030)]
    meta.delivers(text("Hola", sender=phone))
    settle()
    assert ([sent["to"] for sent in graph.attempts], waiting_since()) == ([f"+{phone}", allowed], None)


def test_upgrading_finds_the_same_waits_that_are_kept_from_then_on(meta, model, graph, editor):
    scripts = [[REPLY], [TRANSFER, "Te paso."], [TRANSFER, "Te paso."], [REFUSED_KEY], [REPLY]]
    for number, script in enumerate(scripts):
        model.agent, graph.script = script, [refusal(131026)] if number == 4 else []
        meta.delivers(text("Hola", ago=60, sender=f"57300000000{number}"))
        settle()
    chats.send_answer(editor, Thread.objects.get(phone="573000000002").pk, text="Soy Ana.")
    settle()

    def facts():
        waits = Thread.objects.order_by("phone").values_list("conversation__waiting_since", "held_by")
        return list(waits), list(Message.objects.filter(undelivered=True))

    kept = facts()
    assert [since is not None for since, _ in kept[0]] == [False, True, False, True, True]
    Conversation.objects.update(waiting_since=None)
    Thread.objects.update(held_by="")
    Message.objects.update(undelivered=False)
    Delivery.objects.update(is_answer=True)
    import_module("raiz.whatsapp.migrations.0003_find_waiting_contacts").find_waiting_contacts(apps, None)
    assert facts() == kept
    assert Delivery.objects.get(thread__phone="573000000001").is_answer is False
