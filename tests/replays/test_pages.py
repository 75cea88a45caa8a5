import re
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from evals.cases.models import Case
from evals.runs.replays.models import Replay
from raiz.conversations.operations.conversations import delete_conversation
from raiz.llm.lineup import Lineup
from raiz.workspaces.providers import lineup_of
from tests.edge import call
from tests.factories import EXPECTATION, bot, contact, make_conversation, make_kept_case, make_replay
from tests.scripted_model import BAD, REPLY, Raw

CHANGE = {"instructions": "Ofreces otra sede."}


@pytest.fixture
def client(client, editor):
    client.force_login(editor.user)
    return client


def shown(client, name, *ids):
    response = client.get(reverse(name, args=ids))
    assert response.status_code == 200
    return response.text


def screens(agent, case, run):
    return [
        reverse("conversations:list", args=[agent.id]),
        reverse("conversations:show", args=[case.conversation_id]),
        reverse("cases:queue", args=[agent.id]) + "?status=kept",
        reverse("cases:show", args=[agent.id, case.id]),
        reverse("replays:results", args=[run.id]),
        reverse("comparisons:show", args=[run.id]),
        reverse("publishing:dialog", args=[agent.id]),
    ]


def test_no_screen_of_the_loop_asks_more_of_the_database_as_its_rows_grow(client, work, editor, agent, model):
    def queries(rows):
        for _ in range(rows):
            make_conversation(editor, agent, escalated=True)
            case = make_kept_case(editor, agent, [contact("Hola"), bot("No.")] * rows)
        run = [work(make_replay(editor, agent, candidate=CHANGE)) for _ in range(rows)][-1]
        counts = []
        for url in screens(agent, case, run):
            with CaptureQueriesContext(connection) as asked:
                assert client.get(url).status_code == 200
            counts.append(len(asked))
        return counts

    call("drafts.update", editor, agent.id, **CHANGE)
    assert queries(2) == queries(4)


def test_a_viewer_reads_and_is_refused_every_change_and_an_outsider_finds_nothing(
    client, work, editor, viewer, outsider, agent, model
):
    case = make_kept_case(editor, agent, toolResults=[{"name": "buscar", "arguments": {}, "result": 1}])
    run, chat = work(make_replay(editor, agent, feedbackCaseId=case.id)), case.conversation_id
    call("drafts.update", editor, agent.id, **CHANGE)
    changes = [
        reverse(name, args=ids)
        for name, *ids in [
            ("conversations:close", chat),
            ("conversations:delete", chat),
            ("cases:feedback", chat, case.reply_message_id),
            ("cases:show", agent.id, case.id),
            ("cases:add_tool_result", case.id),
            ("cases:remove_tool_result", case.id, 0),
            ("replays:propose", case.id),
            *((f"replays:{name}", run.id) for name in ("again", "apply")),
            ("runs:cancel", run.id),
            *((name, agent.id) for name in ("publishing:dialog", "publishing:replay")),
            ("publishing:settle", agent.id, "instructions"),
        ]
    ]
    typed = {"feedbackKind": "simpler", "expectation": "Otra."}
    for actor, reading, changing in [(viewer, 200, 403), (outsider, 404, 404)]:
        client.force_login(actor.user)
        assert {client.get(url).status_code for url in screens(agent, case, run)} == {reading}
        assert [url for url in changes if client.post(url, typed).status_code != changing] == []
    assert (Case.objects.get().version, Replay.objects.count()) == (case.version, 1)


def test_results_put_failures_first_and_mark_an_unstable_case(client, work, editor, agent, model):
    for text in ("dudosa", "rota", "buena"):
        make_kept_case(editor, agent, [contact(text), bot("No.")])
    replies = {"dudosa": [BAD, REPLY], "rota": [Raw(400)] * 2, "buena": [REPLY] * 2}
    model.agent = lambda request: replies[request["messages"][-1]["content"]].pop()
    text = shown(client, "replays:results", work(make_replay(editor, agent, repeats=2)).id)
    assert list(dict.fromkeys(re.findall(r"\b(dudosa|rota|buena)\b", text))) == ["dudosa", "rota", "buena"]
    assert "Pasó 1 de 2 veces" in text
    assert text.count("solo pasa a veces") == 1


def test_a_proposal_says_when_the_draft_would_need_a_new_run(client, work, editor, agent, model):
    run = work(make_replay(editor, agent, feedbackCaseId=make_kept_case(editor, agent).id))
    assert "necesita una nueva" not in shown(client, "replays:results", run.id)
    call("drafts.update", editor, agent.id, **CHANGE)
    assert "necesita una nueva" in shown(client, "replays:results", run.id)


def test_a_run_of_the_trial_model_is_flagged_wherever_it_is_relied_on(client, work, editor, agent, model, monkeypatch):
    on_trial = Lineup.of(replace(lineup_of(agent.workspace_id).main, is_trial=True))
    monkeypatch.setattr("evals.runs.replays.standing.lineup_of", lambda workspace_id: on_trial)
    make_kept_case(editor, agent)
    call("drafts.update", editor, agent.id, **CHANGE)
    _, run = (work(make_replay(editor, agent, candidate=CHANGE)) for _ in range(2))
    places = [("replays:results", run.id), ("comparisons:show", run.id), ("publishing:dialog", agent.id)]
    assert {"modelo pequeño" in shown(client, *place) for place in places} == {False}
    Replay.objects.filter(pk=run.id).update(trial_model=True, model_origins=on_trial.origins(run.model_names))
    assert {"modelo pequeño" in shown(client, *place) for place in places} == {True}


def test_a_comparison_leads_with_what_broke_and_outlives_a_deleted_conversation(client, work, editor, agent, model):
    case = make_kept_case(editor, agent)
    model.agent = [REPLY, BAD]
    _, run = (work(make_replay(editor, agent)) for _ in range(2))
    text = shown(client, "comparisons:show", run.id)
    assert [part for part in ("1 caso que pasaba ahora falla", EXPECTATION, REPLY, BAD) if part not in text] == []
    delete_conversation(editor, case.conversation_id)
    for name in ("comparisons:show", "replays:results"):
        text = shown(client, name, run.id)
        assert ("Conversación eliminada" in text, EXPECTATION in text, BAD in text) == (True, False, False)
