import json
from datetime import timedelta

import pytest
from django.utils import timezone, translation
from hypothesis import given, settings
from hypothesis import strategies as st

from raiz.common.json import check
from raiz.conversations.models import Conversation, Message
from raiz.whatsapp.inbound import messages
from raiz.whatsapp.inbound.events import events_of
from raiz.whatsapp.inbound.texts import text_of
from raiz.whatsapp.models import Channel, Event
from raiz.whatsapp.payloads import Payload
from tests.factories import make_agent
from tests.whatsapp.conftest import chat, reasons, settle, take_in
from tests.whatsapp.meta import HOUR, MARTA, change, envelope, make_channel, message, text


def test_verification_returns_the_challenge_only_for_the_right_token(meta, channel):
    def ask(token, mode="subscribe"):
        return meta.client.get(meta.url, {"hub.mode": mode, "hub.verify_token": token, "hub.challenge": "<b>7"})

    assert [ask(token).status_code for token in ("", "otro", "ñ")] == [403] * 3
    assert ask(channel.verify_token, "unsubscribe").status_code == 403
    assert Channel.objects.get().verified_at is None
    answer = ask(channel.verify_token)
    assert (answer.status_code, answer.content) == (200, b"<b>7")
    assert answer["Content-Type"].startswith("text/plain")
    assert Channel.objects.get().verified_at


def test_a_call_without_the_right_signature_stores_nothing(meta, channel):
    payload = envelope(change(messages=[text("Hola")]))
    assert meta.client.post(meta.url, payload, "application/json").status_code == 403
    assert meta.post(payload, secret="otro").status_code == 403
    assert Channel.objects.get().bad_signature_at
    Channel.objects.update(app_secret="")  # As when the key that encrypted it is lost.
    assert meta.post(payload, secret="").status_code == 403
    assert not Event.objects.exists()


def test_the_answer_comes_once_it_is_stored_and_before_any_work(meta, model, graph):
    meta.delivers("¿Mañana hay cupo? 🦷")
    assert Event.objects.get().text == "¿Mañana hay cupo? 🦷"
    assert (Conversation.objects.count(), model.requests, graph.attempts) == (0, [], [])


def test_odd_bodies_never_crash(meta):
    assert meta.post(b"{no").status_code == meta.post(b"[" * 100_000).status_code == 400
    for payload in ([], {"entry": 3}, envelope(change("calls", statuses=[{"id": "x"}]), change(messages=[7, {}]))):
        assert meta.post(payload).status_code == 200
    assert not Event.objects.exists()
    meta.delivers(text("a\x00b\ud800", timestamp="99999999999999"))
    take_in()
    assert chat() == [("contact", "a\ufffdb\ufffd")]


def test_a_batch_is_routed_by_number_and_a_repeat_changes_nothing(meta, admin, agent):
    second = make_channel(admin, make_agent(admin), phoneNumberId="10001")
    make_channel(admin, agent, phoneNumberId="10002", appSecret="de-otra-app")
    hello = text("Hola")
    batch = [
        change(messages=[hello, hello, text("Soy Luis", sender="573009998877")]),
        change(number="10001", messages=[text("A la segunda")]),
        change(number="10002", messages=[text("Sin su firma")]),
        change(number="9", messages=[text("A un número ajeno")]),
    ]
    for _ in range(2):
        meta.sends(*batch)
        take_in()
    stored = set(Message.objects.values_list("conversation__agent_id", "text"))
    assert stored == {(agent.id, "Hola"), (agent.id, "Soy Luis"), (second.agent_id, "A la segunda")}
    assert Message.objects.count() == Conversation.objects.count() == 3


def test_messages_that_arrive_out_of_order_are_read_in_order(meta):
    for body, ago in (("tres", 1), ("uno", 9), ("dos", 5)):
        meta.delivers(text(body, ago=ago))
        take_in()
    conversation = Conversation.objects.get()
    assert [said for _, said in chat()] == ["uno", "dos", "tres"]
    assert (conversation.preview, conversation.contact) == ("tres", {"name": "Marta Ríos", "phone": f"+{MARTA}"})


def test_a_message_too_old_to_answer_goes_to_the_team(meta, model, graph, editor):
    meta.delivers(text("¿Hay alguien?", ago=25 * HOUR))
    settle()
    assert (model.requests, graph.attempts, reasons(editor)) == ([], [], ["too_late"])


def test_a_contact_without_a_number_is_answered_and_stays_one_person(meta, model, graph):
    profile = [{"user_id": "CO.77", "profile": {"username": "marta.r"}}]
    meta.sends(change(contacts=profile, messages=[text("Hola", sender=None, from_user_id="CO.77")]))
    settle()
    assert (graph.accepted[0]["recipient"], "to" in graph.accepted[0]) == ("CO.77", False)
    assert Conversation.objects.get().contact == {"name": "@marta.r"}
    meta.delivers(text("Con número", from_user_id="CO.77"), "Solo con número")
    settle()
    assert (Conversation.objects.count(), graph.accepted[1]["to"]) == (1, f"+{MARTA}")
    meta.delivers(text("Heredé este número", from_user_id="CO.88"))
    take_in()
    assert Conversation.objects.count() == 2


def test_a_contact_who_changes_number_is_answered_at_the_new_one(meta, model, graph):
    meta.delivers("Hola", message("system", {"type": "user_changed_number", "wa_id": "573115550000"}))
    settle()
    assert graph.accepted[0]["to"] == Conversation.objects.get().contact["phone"] == "+573115550000"


def test_an_event_that_fails_holds_up_no_other_and_is_reported(meta, admin, monkeypatch):
    take = messages.take_message
    with monkeypatch.context() as patch:
        patch.setattr(messages, "take_message", lambda event: 1 / 0 if event.text == "mala" else take(event))
        meta.delivers(text("mala", ago=2), "buena")
        for _ in range(3):
            take_in()
            Event.objects.update(due_at=Event.objects.get().created_at)
    assert (chat(), reasons(admin)) == ([("contact", "buena")], ["not_stored"])
    take_in()
    assert chat() == [("contact", "mala"), ("contact", "buena")]


def test_a_restricted_account_is_reported_to_admins(meta, admin, editor):
    meta.sends({"field": "account_update", "value": {"event": "ACCOUNT_RESTRICTION"}})
    take_in()
    assert (reasons(admin), reasons(editor)) == (["account"], [])


@pytest.mark.parametrize(
    ("kind", "content", "expected"),
    [
        ("image", {"caption": "Mi orden"}, "[Image] Mi orden"),
        ("audio", {"voice": True}, "[Voice note]"),
        ("document", {"filename": "examen.pdf", "caption": "Aquí va"}, "[Document: examen.pdf] Aquí va"),
        ("location", {"name": "Casa", "latitude": 4.6, "longitude": -74.1}, "[Location] Casa, 4.6, -74.1"),
        ("contacts", [{"name": {"formatted_name": "Ana"}, "phones": [{"phone": "1"}]}], "[Contact card] Ana, 1"),
        ("order", {"product_items": [{"product_retailer_id": "KIT", "quantity": 2}]}, "[Order] 2 × KIT"),
        ("button", {"text": "Confirmo", "payload": "x"}, "Confirmo"),
        ("interactive", {"type": "list_reply", "list_reply": {"title": "Sur", "description": "9:00"}}, "Sur\n9:00"),
        (
            "interactive",
            {"type": "nfm_reply", "nfm_reply": {"response_json": json.dumps({"sede": "Sur", "flow_token": "t"})}},
            '[Form] {"sede": "Sur"}',
        ),
        ("interactive", None, "[Unsupported message]"),
        ("unsupported", {"type": "poll"}, "[Unsupported message: poll]"),
        ("hologram", {"caption": "Mira"}, "[Unsupported message: hologram] Mira"),
    ],
)
def test_what_is_not_text_becomes_a_label_with_its_words(kind, content, expected):
    with translation.override("en"):
        assert text_of(Payload(message(kind, content))) == expected


KEYS = ["id", "from", "type", "text", "body", "edit", "message", "system", "reaction", "interactive", "errors", "code"]
KEYS += ["timestamp", "contacts", "order", "context", "nfm_reply", "response_json", "location", "name", "phones"]
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*KEYS, "\x00", "\ud800", "²"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=6),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.sampled_from(KEYS), ANYTHING, st.dictionaries(st.sampled_from(KEYS), ANYTHING, max_size=2))
def test_any_shape_of_message_gives_events_that_can_be_stored(kind, content, fields):
    items = [message(kind, content, to=MARTA) | fields]
    history = [{"threads": [{"id": MARTA, "messages": items}]}]
    for field in ("messages", "smb_message_echoes", "history"):
        odd = change(field, messages=items, statuses=items, message_echoes=items, history=history)
        for event in events_of(Payload(odd)):
            check([event.text, event.phone, event.user_id, event.wamid, event.about, event.facts], 0)


def test_admins_hear_of_bad_signatures_that_go_on(meta, admin):
    for expected in ([], ["bad_signature"]):
        meta.post(envelope(), secret="the-new-one")
        assert reasons(admin) == expected
        Channel.objects.update(bad_signature_at=timezone.now() - timedelta(minutes=2))
    meta.delivers("Hola")
    assert Channel.objects.get().problem == ""


@pytest.mark.parametrize(
    ("update", "problem"),
    [
        ({"event": "PARTNER_REMOVED"}, "account"),
        ({"event": "DISABLED_UPDATE", "ban_info": {"waba_ban_state": "DISABLE"}}, "account"),
        ({"event": "DISABLED_UPDATE", "ban_info": {"waba_ban_state": "REINSTATE"}}, ""),
    ],
)
def test_trouble_with_the_account_is_reported_wherever_it_is_named(meta, channel, update, problem):
    value = update | {"waba_info": {"waba_id": channel.business_account_id}}
    meta.post({"entry": [{"id": "1", "changes": [{"field": "account_update", "value": value}]}]})
    take_in()
    assert Channel.objects.get().problem == problem
