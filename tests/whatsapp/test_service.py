"""The channel's real process, killed at the moments that matter."""

import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db.backends.signals import connection_created
from django.utils import timezone

from raiz.conversations.models import Conversation
from raiz.conversations.sweeps import fail_interrupted_turns
from raiz.whatsapp.inbound import messages
from raiz.whatsapp.models import Delivery, Event
from raiz.whatsapp.outbound import sender
from raiz.whatsapp.service import TICK, whatsapp
from tests.scripted_model import REPLY
from tests.whatsapp.conftest import HOLDING, chat, reasons, settle, take_in
from tests.whatsapp.meta import Meta, text

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def start(meta, model):
    started = []

    def start():
        started.append(whatsapp())
        started[-1].follow_wishes()
        return started[-1]

    yield start
    for service in started:
        service.stop()


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


def kill(service):
    service._signal(signal.SIGKILL)


def test_killed_while_storing_a_message_it_answers_once_after_a_restart(start, meta, graph, monkeypatch):
    meta.delivers("Hola")
    with monkeypatch.context() as patch:
        patch.setattr(messages, "threads_of", lambda thread: signal.raise_signal(signal.SIGKILL))
        start()._process.join(30)
    assert (Event.objects.count(), Conversation.objects.count()) == (1, 0)
    start()
    until(lambda: Delivery.objects.filter(state="sent").exists())
    assert (chat(), graph.texts) == ([("contact", "Hola"), ("agent", REPLY)], [REPLY])


def test_killed_during_a_turn_it_repeats_nothing_and_tells_the_team(start, meta, model, graph, editor):
    service = start()
    model.agent = lambda request: kill(service)
    meta.delivers("Agéndame")
    until(lambda: not service._process.is_alive())
    settle()
    Conversation.objects.update(turn_deadline=timezone.now())
    fail_interrupted_turns()
    settle()
    assert (len(model.requests), graph.texts, reasons(editor)) == (1, [HOLDING], ["not_answered"])
    assert Conversation.objects.get().handed_off


def test_killed_with_a_reply_stored_it_sends_it_after_a_restart(start, meta, model, graph, monkeypatch):
    meta.delivers("Hola")
    with monkeypatch.context() as patch:
        patch.setattr(sender, "send_next", lambda key: signal.raise_signal(signal.SIGKILL))
        start()._process.join(30)
    assert (len(chat()), graph.attempts) == (2, [])
    start()
    until(lambda: Delivery.objects.filter(state="sent").exists())
    assert (len(model.requests), graph.texts) == (1, [REPLY])


def test_killed_while_whatsapp_holds_the_reply_it_never_sends_it_again(start, meta, graph, editor):
    service = start()
    graph.script = [lambda: kill(service)]
    meta.delivers("Hola")
    until(lambda: not service._process.is_alive())
    settle()
    Delivery.objects.update(due_at=timezone.now())
    settle()
    sender.give_up_on_unconfirmed()
    settle()
    assert (graph.texts, Delivery.objects.get().state, reasons(editor)) == ([REPLY], "unconfirmed", ["not_delivered"])


def test_two_processes_answer_many_contacts_at_once_and_each_once(start, meta, model, graph):
    """No task worker runs here, so a reply cannot depend on one being free."""
    everyone_is_being_answered = threading.Barrier(6, timeout=20)
    model.agent = lambda request: f"{everyone_is_being_answered.wait()}"
    services = [start(), start()]
    meta.delivers(*(text("Hola", sender=f"5730000000{number}") for number in range(6)))
    until(lambda: Delivery.objects.filter(state="sent").count() == 6)
    for service in services:
        service.stop()
    assert (sorted(graph.texts), len(model.requests)) == (list("012345"), 6)


def test_stopped_during_a_turn_it_finishes_the_turn_and_sends_the_reply(start, meta, model, graph, settings):
    service = start()
    assert service._grace > settings.RAIZ_TURN_TIMEOUT

    def reply_while_stopping(request):
        service.ask_to_stop()
        service._process.join(4 * TICK)  # Long enough for it to have gone, if it would.
        return REPLY

    model.agent = reply_while_stopping
    meta.delivers("Hola")
    until(lambda: not service._process.is_alive())
    assert (graph.texts, Delivery.objects.get().state) == ([REPLY], "sent")


def test_a_restore_that_is_killed_after_its_commit_repeats_no_turn(meta, model, graph, tmp_path, monkeypatch):
    meta.delivers("Agéndame")
    take_in()
    call_command("backup", tmp_path / "raiz.zip")
    call_command("flush", interactive=False, verbosity=0)
    monkeypatch.setattr("raiz.server.backups.archive.call_command", lambda *words, **options: sys.exit())
    with pytest.raises(SystemExit):
        call_command("restore", tmp_path / "raiz.zip")
    settle()
    assert (model.requests, graph.attempts, bool(Conversation.objects.get().waiting_since)) == ([], [], True)


def test_200_webhooks_at_once_are_all_stored_over_a_few_connections(channel):
    everyone, lock, connected, most = threading.Barrier(200, timeout=60), threading.Lock(), [], []

    def count_open(connection, **signal):
        with lock:
            connected.append(connection)
            most.append(sum(one.connection is not None for one in connected))

    def post(number):
        caller = Meta(channel)
        everyone.wait()
        caller.delivers(text("Hola", sender=f"57300000{number:04}"))

    connection_created.connect(count_open)
    with ThreadPoolExecutor(200) as pool:
        list(pool.map(post, range(200)))
    connection_created.disconnect(count_open)
    assert (Event.objects.count(), max(most) <= 8) == (200, True)
