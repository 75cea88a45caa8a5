from evals.cases.models import Case
from raiz.conversations.models import Conversation
from raiz.whatsapp.models import Channel, Receipt
from tests.whatsapp.conftest import chat, reasons, settle
from tests.whatsapp.meta import BUSINESS, HOUR, MARTA, change, message, text


def chunk(*messages, progress=50):
    threads = [{"id": MARTA, "messages": list(messages)}]
    return change("history", history=[{"metadata": {"progress": progress}, "threads": threads}])


def test_chunks_in_any_order_give_the_same_closed_conversations_and_no_reply(meta, model, graph, editor):
    chunks = [
        chunk(text("Viejo", ago=200 * HOUR), text("Uno", ago=41 * HOUR)),
        chunk(text("Dos", ago=21 * HOUR, sender=BUSINESS)),
        chunk(text("Tres", ago=HOUR), progress=100),
    ]
    for order in (chunks[::-1], [chunks[0], chunks[2], chunks[1]]):
        Conversation.objects.all().delete()
        Receipt.objects.all().delete()
        for one in (*order, order[0]):
            meta.sends(one)
            settle()
        assert [chat(one) for one in Conversation.objects.filter(status="closed").order_by("closed_at")] == [
            [("contact", "Viejo")],
            [("contact", "Uno"), ("team", "Dos"), ("contact", "Tres")],
        ]
    assert (model.requests, graph.attempts, reasons(editor), Case.objects.count()) == ([], [], [], 0)
    assert Channel.objects.get().history_progress == 100


def test_media_that_comes_later_fills_its_placeholder_and_is_not_answered(meta, model):
    placeholder = message("media_placeholder", None, ago=HOUR)
    meta.sends(chunk(placeholder))
    settle()
    assert chat() == [("contact", "[Archivo adjunto]")]
    meta.sends(change("history", messages=[message("image", {"caption": "Mi orden"}, id=placeholder["id"])]))
    settle()
    assert (chat(), model.requests) == ([("contact", "[Imagen] Mi orden")], [])


def test_history_leaves_a_live_conversation_alone(meta, model, graph):
    live = text("Hola")
    meta.delivers(live)
    meta.sends(chunk(text("Antes", ago=HOUR), live))
    settle()
    meta.delivers("Sigo aquí")
    settle()
    assert sorted(Conversation.objects.values_list("status", "message_count")) == [("closed", 1), ("open", 4)]


def test_a_refusal_to_share_the_history_is_shown(meta, admin):
    meta.sends(change("history", history=[{"errors": [{"code": 2593109}]}]))
    settle()
    assert reasons(admin) == ["2593109"]
