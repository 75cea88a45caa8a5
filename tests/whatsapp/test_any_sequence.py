"""Whatever happens, and in whatever order, each contact is answered or is visibly waiting in the team's queue."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from raiz.common.errors import DomainError
from raiz.conversations.models import Conversation, Message
from raiz.conversations.operations import conversations as operations
from raiz.conversations.sweeps import close_idle, fail_interrupted_turns
from raiz.llm.errors import Failed, Failure
from raiz.runtime.turn import Turn
from raiz.whatsapp import graph as graph_api
from raiz.whatsapp.models import PENDING, Delivery, Thread
from raiz.whatsapp.operations import channels, chats
from raiz.whatsapp.outbound.sender import give_up_on_unconfirmed
from tests.edge import call
from tests.whatsapp.conftest import age, settle, step, take_in
from tests.whatsapp.meta import BUSINESS, change, text

PHONES = ["573000000001", "573000000002"]
ANSWER = "Respuesta"


class Killed(BaseException):
    """Like a SIGKILL, it passes every handler."""


class World:
    """Plays the contacts, the model, Meta and the team, and keeps its own record of what reached each contact."""

    def __init__(self, seed, meta, admin, channel):
        self.random, self.meta, self.admin, self.channel = random.Random(seed), meta, admin, channel
        self.log = []
        self.clock = 0
        self.is_calm = False
        self.asked = {}  # Phone: the text of their latest message.
        self.dismissed = set()  # The messages that a person closed a conversation on.
        self.reached = []  # What Meta accepted, and has not reported as failed.

    def tick(self):
        self.clock += 1
        return self.clock

    def take_turn(self, begun):
        if not self.is_calm and self.random.random() < 0.3:
            self.act(self.write, self.take_in, self.answer, self.take_over, self.hand_back, self.close, self.pass_time)
        outcome = "reply" if self.is_calm else self.random.choice(["reply"] * 4 + ["hand over", "fail", "kill"])
        self.log.append(outcome)
        if outcome == "kill":
            raise Killed
        if outcome == "fail":
            return Turn(failure=Failed(Failure.MODEL_ERROR))
        if outcome == "hand over":
            return Turn(text="Te paso", handed_off=True)
        return Turn(text=f"{ANSWER} {self.tick()}")

    def send_text(self, thread, body, tracker):
        outcome = (
            "accept" if self.is_calm else self.random.choice(["accept"] * 6 + ["131026", "131000", "lost", "kill"])
        )
        self.log.append(outcome)
        if outcome == "kill":
            raise Killed
        if outcome != "accept":
            raise graph_api.GraphError("no_outcome" if outcome == "lost" else outcome)
        sent = {"id": f"wamid.{tracker}", "biz_opaque_callback_data": tracker, "phone": thread.phone, "text": body}
        self.reached.append(sent)
        return sent["id"]

    def act(self, *actions):
        action = self.random.choice(actions)
        self.log.append(action.__name__)
        with suppress(DomainError, Killed):
            action()

    def conversation(self):
        return self.random.choice(list(Conversation.objects.order_by("id").values_list("id", flat=True)) or ["none"])

    def write(self):
        phone = self.random.choice(PHONES)
        self.asked[phone] = f"Pregunta {self.tick()}"
        self.meta.delivers(text(self.asked[phone], sender=phone))

    def echo(self):
        phone, body = self.random.choice(PHONES), f"{ANSWER} {self.tick()}"
        self.meta.sends(change("smb_message_echoes", message_echoes=[text(body, sender=BUSINESS, to=phone)]))
        self.reached.append({"phone": phone, "text": body})

    def take_in(self):
        take_in()

    def reply(self):
        step(0, 1)

    def send(self):
        step(2)

    def report(self):
        if sent := [one for one in self.reached if "id" in one]:
            one, status = self.random.choice(sent[-2:]), self.random.choice(["read", "failed"])
            self.meta.reports(one, status, 131026)
            self.reached.remove(one) if status == "failed" else one.pop("id")

    def answer(self):
        chats.send_answer(self.admin, self.conversation(), text=f"{ANSWER} {self.tick()}")

    def send_again(self):
        if lost := Message.objects.filter(undelivered=True).order_by("id").last():
            chats.send_again(self.admin, lost.conversation_id, lost.id)

    def take_over(self):
        chats.take_over(self.admin, self.conversation())

    def hand_back(self):
        chats.hand_back(self.admin, self.conversation())

    def hand_back_all(self):
        chats.hand_back_after_faults(self.admin, self.channel.agent_id)

    def close(self):
        closed = call("conversations.close", self.admin, self.conversation())
        self.dismissed |= set(closed.messages.values_list("text", flat=True))

    def switch(self):
        channels.update_channel(self.admin, self.channel.id, agent_answers=self.random.random() < 0.7)

    def pass_time(self, long=None):
        age(long or self.random.choice([timedelta(minutes=5), timedelta(minutes=5), timedelta(hours=25)]))
        for sweep in (close_idle, fail_interrupted_turns, give_up_on_unconfirmed):
            sweep()

    def run(self):
        often = [self.write, self.reply, self.send] * 3
        team = [self.answer, self.echo, self.send_again, self.take_over, self.hand_back, self.hand_back_all, self.close]
        for _ in range(self.random.randint(8, 24)):
            self.act(*often, *team, self.take_in, self.report, self.switch, self.pass_time)
        if not self.asked:  # With no message, this seed would test nothing.
            self.write()
        self.is_calm = True
        for long in (timedelta(minutes=5), timedelta(minutes=5), timedelta(hours=25)):
            settle()
            self.pass_time(long)

    def is_answered(self, phone):
        """An answer that comes after their latest message has reached them."""
        theirs = Message.objects.filter(conversation__whatsapp__phone=phone).order_by("conversation_id", "position")
        texts = list(theirs.values_list("text", flat=True))
        answers = {one["text"] for one in self.reached if one["phone"] == phone and one["text"].startswith(ANSWER)}
        return bool(answers & set(texts[texts.index(self.asked[phone]) :]))


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_every_contact_is_answered_or_visibly_waiting(seed, meta, model, admin, channel, monkeypatch):
    world = World(seed, meta, admin, channel)
    monkeypatch.setattr("raiz.conversations.operations.turns.BegunTurn.take", lambda begun: world.take_turn(begun))
    monkeypatch.setattr(graph_api, "send_text", world.send_text)
    monkeypatch.setattr(graph_api, "show_typing", lambda channel, wamid: None)
    world.run()

    queue = operations.list_inbox(admin, agent_id=channel.agent_id, limit=100, in_queue=True).rows
    waiting = {row.whatsapp.phone for row in queue if row.waiting_since}
    assert world.asked
    for phone, asked in world.asked.items():
        assert world.is_answered(phone) or phone in waiting or asked in world.dismissed, (phone, world.log)
    assert not Delivery.objects.filter(state__in=PENDING).exists()
    assert not Thread.objects.exclude(answer_at=None).exists()
    answers = [one["text"] for one in world.reached if one["text"].startswith(ANSWER)]
    assert len(answers) == len(set(answers))
