import re

import pytest
from django.urls import reverse

from raiz.agents.models import Agent
from raiz.common.errors import Forbidden, InvalidInput, InvalidState, NotFound, VersionConflict
from tests.edge import call
from tests.evaluations.test_pages import read
from tests.factories import make_replay
from tests.improvements.conftest import INSTRUCTIONS, PRICES, URGENT, start, writes


def drafted():
    return Agent.objects.get().draft.content.instructions


def test_all_edits_make_the_candidate_which_a_fresh_replay_then_proves(improved, api, work, editor, agent):
    for _twice in range(2):
        draft = api.post(f"/v1/raiz/improvements/{improved.id}/apply", {}).json()
        assert draft["candidate"] == improved.candidate
    replay = work(make_replay(editor, agent, candidate=draft["candidate"]))
    assert call("drafts.publish", editor, agent.id, evalRunId=replay.id).live.number == 2


def test_some_edits_can_be_applied_and_the_rest_later(improved, editor):
    call("improvements.apply", editor, improved.id, edits=[2])
    assert drafted() == INSTRUCTIONS.replace(PRICES["old"], PRICES["new"])
    call("improvements.apply", editor, improved.id)
    assert drafted() == improved.candidate["instructions"]


def test_a_draft_that_changed_keeps_its_changes_and_a_clash_applies_nothing(improved, api, editor, agent):
    changed = INSTRUCTIONS.replace("Sé breve.", "Sé cálido.")
    call("drafts.update", editor, agent.id, instructions=changed)
    error = api.post(f"/v1/raiz/improvements/{improved.id}/apply", {}).json()["error"]
    assert (error["code"], error["details"], drafted()) == ("EDIT_CONFLICT", {"edits": [2]}, changed)
    call("improvements.apply", editor, improved.id, edits=[1])
    assert drafted() == f"{changed}\n{URGENT['new']}"


def test_applying_is_refused_when_it_should_be(improved, editor, viewer, outsider, agent):
    for error, actor, run, body in [
        (Forbidden, viewer, improved, {}),
        (NotFound, outsider, improved, {}),
        (InvalidInput, editor, improved, {"edits": [3]}),
        (VersionConflict, editor, improved, {"expectedVersion": 99}),
        (InvalidState, editor, start(editor, agent), {}),
    ]:
        with pytest.raises(error):
            call("improvements.apply", actor, run.id, **body)
    assert drafted() == INSTRUCTIONS


def test_a_viewer_reads_the_edits_and_has_no_controls(improved, client, viewer):
    client.force_login(viewer.user)
    shown = client.get(f"/improvements/{improved.id}").text
    assert URGENT["why"] in shown and 'name="edits"' not in shown and "apply-edits" not in shown
    assert client.post(f"/improvements/{improved.id}", {"edits": ["1"]}).status_code == 403


def test_the_page_applies_nothing_when_nothing_is_ticked(improved, client, editor):
    client.force_login(editor.user)
    assert 'role="alert"' in client.post(f"/improvements/{improved.id}").text
    assert drafted() == INSTRUCTIONS


def test_the_form_for_a_new_evaluation_starts_one_and_the_panel_lists_it(improved, client, editor, agent):
    client.force_login(editor.user)
    htmx = {"HTTP_HX_REQUEST": "true", "HTTP_HX_CURRENT_URL": "/"}
    assert 'value="improvement"' in client.get(f"/agents/{agent.id}/evaluations/new?like={improved.id}", **htmx).text
    client.post(f"/agents/{agent.id}/evaluations/new", {"origin": "improvement", "name": "Otra mejora"}, **htmx)
    listed = client.get(f"/agents/{agent.id}/evaluations", **htmx).text
    assert "Otra mejora" in listed and improved.id in listed
    assert re.search(
        r"\b11 llamadas", client.post(f"/agents/{agent.id}/estimates/new-run", {"origin": "improvement"}).text
    )


def test_a_failed_replay_offers_it_only_while_it_is_about_the_draft(client, work, editor, agent, case):
    client.force_login(editor.user)
    case("me duele el pecho", "123")
    address = f"/replays/{work(make_replay(editor, agent)).id}"
    assert "improve-agent" in client.get(address).text
    call("drafts.update", editor, agent.id, instructions="Otra cosa.")
    assert "improve-agent" not in client.get(address).text


def test_the_dialog_says_that_an_agent_which_runs_elsewhere_cannot_be_improved(client, editor, agent, case):
    client.force_login(editor.user)
    case("hola", "cita")
    call("drafts.update", editor, agent.id, endpoint={"protocol": "raiz", "url": "https://agente.example/turn"})
    shown = client.get(f"/agents/{agent.id}/improvements/new").text
    assert "callout" in shown and 'type="submit"' not in shown


def test_an_improvement_says_how_many_kept_cases_it_never_tried(work, editor, agent, model, case):
    urgent, _untried = case("me duele el pecho", "123"), case("hola", "Bienvenido")
    writes(model, [URGENT | {"new": "- En una urgencia remite al 123, y nunca saludes."}])
    run = work(start(editor, agent, caseIds=[urgent.id]))
    assert run.conclusion == "improved"
    assert "1 caso conservado no se probó" in read(editor, reverse("improvements:results", args=[run.id]))
