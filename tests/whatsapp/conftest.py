import pytest
from django.apps import apps
from django.db.models import DateTimeField, F

from raiz.conversations.models import Conversation
from raiz.conversations.operations.turns import finish_turn
from raiz.whatsapp.outbound import replies
from raiz.whatsapp.service import lanes
from tests.whatsapp.fake_graph import FakeGraph
from tests.whatsapp.meta import Meta, make_channel

HOLDING = (
    "Recibimos tu mensaje, pero ahora no podemos responderlo de forma automática. Una persona de nuestro equipo te "
    "escribirá por aquí. Si es una emergencia, llama a tu número local de emergencias."
)


@pytest.fixture
def graph(settings):
    fake = FakeGraph()
    settings.RAIZ_WHATSAPP_GRAPH_URL, settings.RAIZ_WHATSAPP_PAUSE = fake.url, 0
    yield fake
    fake.stop()


@pytest.fixture
def channel(admin, agent, graph):
    return make_channel(admin, agent)


@pytest.fixture
def meta(channel):
    return Meta(channel)


@pytest.fixture
def during_turn(monkeypatch):
    """`during_turn(action)` runs it once, after the next turn has begun and before it is stored."""

    def arrange(action):
        def finish(begun, turn):
            monkeypatch.setattr(replies, "finish_turn", finish_turn)
            action()
            return finish_turn(begun, turn)

        monkeypatch.setattr(replies, "finish_turn", finish)

    return arrange


def step(*numbers):
    """One pass of the service's lanes, here and now: 0 takes events in, 1 answers, 2 sends, and 3 transcribes."""
    found = False
    for lane in (lanes()[number] for number in numbers):
        for key in lane.find():
            lane.work(key)
            found = True
    return found


def take_in():
    while step(0):
        pass


def settle():
    while step(0) or step(3, 1, 2):
        pass


def age(long):
    """Everything about conversations happened that much longer ago."""
    for label in ("conversations", "whatsapp"):
        for table in apps.get_app_config(label).get_models():
            if times := [field.name for field in table._meta.fields if isinstance(field, DateTimeField)]:
                table.objects.update(**{name: F(name) - long for name in times})


def chat(conversation=None):
    conversation = conversation or Conversation.objects.get()
    return list(conversation.messages.values_list("role", "text"))


def reasons(actor):
    return [facts.get("reason") or facts["code"] for facts in actor.user.notifications.values_list("facts", flat=True)]
