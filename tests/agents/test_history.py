import json
import random

import pytest
from django.urls import reverse

from raiz.agents import history
from raiz.agents.operations.autosave import CanvasSave, read_canvas, save_canvas
from raiz.agents.operations.drafts import bring_back, discard_draft, get_draft, list_draft_edits, restore_version
from raiz.common.errors import VersionConflict
from raiz.workspaces.models import Notification
from tests.edge import call
from tests.factories import FLOW, SLOTS_TOOL, make_agent


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW)


@pytest.fixture
def edits(editor, agent):
    return lambda: list_draft_edits(editor, agent.id, limit=100).rows


def type_in(actor, agent, overwrites=False, **content):
    stamp = read_canvas(actor, agent.id, "tab").stamp
    save_canvas(actor, agent.id, CanvasSave("tab", 1, stamp, content, overwrites=overwrites))


def test_bringing_back_any_change_gives_the_draft_as_it_was_before_it(editor, agent, edits):
    chance = random.Random(13)

    def some(items):
        return [item for item in items if chance.random() < 0.6]

    for _ in range(25):
        before, turn = get_draft(editor, agent.id), str(chance.random())
        nodes = [node | chance.choice([{}, {"label": turn}]) for node in some(FLOW["nodes"])]
        fields = {
            "instructions": turn,
            "flow": chance.choice([None, *[{"start": "saludo", "nodes": nodes, "edges": some(FLOW["edges"])}] * 3]),
            "knowledge": some([{"title": title, "text": chance.choice(["", turn])} for title in "aabc"]),
            "integrationSkills": some([SLOTS_TOOL]),
        }
        after = call("drafts.update", editor, agent.id, **fields).content
        assert bring_back(editor, agent.id, edits()[0].id).content == before.content
        assert bring_back(editor, agent.id, edits()[0].id).content == after


@pytest.mark.parametrize("wipe", [discard_draft, restore_version])
def test_a_wiped_draft_comes_back_beside_later_work_and_its_author_is_told(editor, admin, agent, edits, wipe):
    type_in(editor, agent, instructions="Una tarde de trabajo.")
    wipe(admin, agent.id, *([agent.live_id] if wipe is restore_version else []))
    told = Notification.objects.get()
    assert (told.user, told.facts["editId"]) == (editor.user, edits()[0].id)
    type_in(admin, agent, language="en")
    draft = call("drafts.bringBack", editor, agent.id, told.facts["editId"])
    assert draft.candidate == {"instructions": "Una tarde de trabajo.", "language": "en"}


def test_typing_is_one_entry_until_it_erases_a_text_or_meets_a_colleagues(editor, admin, agent, edits):
    long = "Saluda y pregunta en qué sede quiere la cita, y a qué hora."
    for text in ("Sal", "Saluda", long):
        type_in(editor, agent, instructions=text)
        type_in(admin, agent, model=text)
    assert len(edits()) == 2
    type_in(editor, agent, instructions="Otra")
    type_in(admin, agent, instructions="Otra más")
    type_in(editor, agent, instructions="Otra más, y más")
    kept = [history.brought_back(agent.content, edit).instructions for edit in edits()]
    assert kept[:3] == ["Otra más", "Otra", long]
    assert not Notification.objects.exists()


def test_the_history_is_bounded_and_a_changed_document_costs_only_itself(editor, agent, edits, monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 35_000)
    monkeypatch.setattr(history, "MOST_ENTRIES", 5)
    others = [{"title": str(number), "text": "x" * 10_000} for number in range(10)]
    for letter in "abcdef":
        call("drafts.update", editor, agent.id, knowledge=[{"title": "Precios", "text": letter * 10_000}, *others])
    assert [edit.size // 1000 for edit in edits()] == [10, 10, 10]
    discard_draft(editor, agent.id)
    assert [edit.action for edit in edits()] == ["discarded"]
    for number in range(7):
        call("drafts.update", editor, agent.id, instructions=str(number))
    assert len(edits()) == 5


def test_bringing_back_neither_replaces_an_unseen_draft_nor_settles_a_conflict(editor, agent, edits):
    seen = call("drafts.update", editor, agent.id, instructions="Una.").version
    call("drafts.update", editor, agent.id, instructions="Otra.")
    with pytest.raises(VersionConflict):
        bring_back(editor, agent.id, edits()[0].id, expected_version=seen)
    call("agents.update", editor, agent.id, instructions="En vivo.")
    assert bring_back(editor, agent.id, edits()[0].id).conflicts == ["instructions"]


def test_a_canvas_saves_nothing_until_it_has_seen_the_latest_state(client, editor, agent):
    def post(view, **data):
        return client.post(reverse(view, args=[agent.id]), {"data": json.dumps({"tab": "t"} | data)}).json()

    client.force_login(editor.user)
    stamp = post("agents:sync", stamp="")["stored"]["stamp"]
    assert post("agents:sync", stamp=stamp) == {"people": [], "stored": None}
    call("agents.update", editor, agent.id, layout={"fin": {"x": 1, "y": 2}})
    stored = post("agents:autosave", stamp=stamp, number=1, fields={"name": "Otro"})["stored"]
    assert (stored["lastSave"], stored["doc"]["name"]) == (0, "Citas")
    stored = post("agents:autosave", stamp=stored["stamp"], number=2, fields={"name": "Otro"})["stored"]
    assert (stored["lastSave"], stored["doc"]["name"]) == (2, "Otro")
    assert post("agents:sync", stamp=stored["stamp"])["stored"] is None
