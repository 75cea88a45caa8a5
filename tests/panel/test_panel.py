import json
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from evals.runs.engine.models import Run
from evals.runs.engine.operations import cancel_run
from evals.runs.evaluations.models import Evaluation
from evals.runs.panel.operations.rows import list_rows
from evals.runs.replays.models import Replay
from tests.edge import call
from tests.evaluations.test_pages import client_of, make_traffic
from tests.factories import SLOTS_TOOL, make_conversation, make_evaluation, make_kept_case, make_replay

HTMX = {"HX-Request": "true"}
OWN = {"name": 'Tono "cálido"', "description": "Trata al paciente con calidez.", "type": "boolean"}
TYPED = {
    "origin": "simulated",
    "name": "Sin cupo",
    "behavior": "El paciente pide una sede que no tiene cupos.",
    "testData": "",
    "window": "all",
    "count": "other",
    "otherCount": "3",
    "personalities": ["cordial"],
    "criteria": ["relevance"],
    "criteria.type": "numeric",
    "repeats": "2",
}


@pytest.fixture
def panel(editor, agent, model):
    client = client_of(editor)
    return lambda path="": client.get(f"/agents/{agent.id}/evaluations{path}", headers=HTMX).text


@pytest.fixture
def send(editor, agent, model):
    client = client_of(editor)
    return lambda fields: client.post(f"/agents/{agent.id}/evaluations/new", TYPED | fields, headers=HTMX)


def test_each_origin_takes_only_its_own_fields(editor, agent, send):
    case = make_kept_case(editor, agent)
    make_kept_case(editor, agent)
    make_traffic(editor, agent, "Bien")
    call("drafts.update", editor, agent.id, instructions="Saluda.")
    for fields in ({}, {"origin": "live", "name": "Semana"}, {"origin": "replay", "name": "", "caseIds": [case.id]}):
        assert send(fields).status_code == 204
    simulated, live = Evaluation.objects.order_by("id")
    assert (simulated.total, simulated.config["personalities"]) == (3, [{"key": "cordial"}])
    assert live.config == {"origin": "live", "count": 3, "window": "all", "criteria": [{"key": "relevance"}]}
    replay = Replay.objects.get()
    assert (replay.case_ids, replay.repeats, replay.candidate) == ([case.id], 2, {"instructions": "Saluda."})
    send({"origin": "replay", "caseIds": [case.id], "tested": "live"})
    assert Replay.objects.latest("id").candidate == {}


def test_a_criterion_typed_but_not_added_still_counts(send):
    send({f"criteria.{field}": value for field, value in OWN.items()})
    assert Evaluation.objects.get().config["criteria"] == [{"key": "relevance"}, {"key": "tono_calido", **OWN}]


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"name": "ab"}, "run-name"),
        ({"behavior": ""}, "run-behavior"),
        ({"otherCount": "501"}, "field-count"),
        ({"otherCount": ""}, "field-count"),
        ({"personalities": []}, "field-personalities"),
        ({"criteria": ["{", "[1]", '{"name": 1}']}, "field-criteria"),
        ({"criteria.name": "Tono"}, "field-criteria.description"),
        ({"add": "personalities"}, "field-personalities.name"),
        ({"origin": "otro"}, "field-origin"),
    ],
)
def test_a_refusal_is_beside_its_field_and_keeps_what_was_typed(send, fields, place):
    page = send({"testData": "Ana, cédula 123", "criteria.own": [json.dumps(OWN)]} | fields).text
    assert re.search(rf'id="{place}-notes">\s*<p class="field-error"', page)
    assert "Ana, cédula 123" in page
    assert "Tono &quot;cálido&quot;" in page
    assert not Run.objects.exists()


def test_the_form_names_the_tools_that_are_really_called(editor, agent, panel):
    request = {"request": {"method": "POST", "url": "https://agenda.example/citas"}, "inSimulation": "call"}
    real, sampled = SLOTS_TOOL | request | {"name": "agendar"}, SLOTS_TOOL | request | {"name": "cancelar"}
    call("drafts.update", editor, agent.id, integrationSkills=[SLOTS_TOOL, real, sampled | {"inSimulation": "sample"}])
    assert re.findall("<code>(.*?)</code>", panel("/new")) == ["agendar"]


def test_the_form_warns_when_another_alias_is_the_same_model(editor, agent, panel, settings):
    assert "ambos son" not in panel("/new")
    call("drafts.update", editor, agent.id, model="arbolito/top")
    assert "ambos son agent" in panel("/new")
    settings.RAIZ_MODEL_ALIASES = {"arbolito/top": "mayor"}
    assert "ambos son" not in panel("/new")


def test_the_form_counts_each_window(editor, agent, panel):
    for days in (2, 20, 40):
        closed_at = timezone.now() - timedelta(days=days)
        make_conversation(editor, agent, status="closed", closedAt=closed_at.isoformat())
    assert re.findall(r">(\d+) conversaci", panel("/new")) == ["0", "1", "1", "1", "2", "3"]


def test_the_table_asks_again_only_while_something_runs(editor, agent, panel):
    run = make_evaluation(editor, agent)
    assert "every 2s" in panel()
    cancel_run(editor, run.id)
    assert "every 2s" not in panel()


def test_runs_of_every_kind_are_listed_newest_first(editor, agent, model):
    make_kept_case(editor, agent)
    oldest, middle, newest = (make(editor, agent).id for make in (make_evaluation, make_replay, make_evaluation))
    first = list_rows(editor, agent.id, limit=2)
    assert [row.run.id for row in first.rows] == [newest, middle]
    assert [row.run.id for row in list_rows(editor, agent.id, cursor=first.next_cursor).rows] == [oldest]


def test_the_notification_counts_what_has_no_score(editor, agent, model, work):
    make_traffic(editor, agent, "Bien", "Ilegible")
    model.judge = lambda request: "?" if "Ilegible" in request["messages"][-1]["content"] else None
    work(make_evaluation(editor, agent, "live"))
    assert "100. 1 sin puntaje." in client_of(editor).get(reverse("accounts:check_notifications")).text


def test_queries_do_not_grow_with_runs_or_cases(editor, agent, panel, work):
    def add_runs():
        make_kept_case(editor, agent)
        for _ in ("ended", "active"):
            work()
            make_evaluation(editor, agent, count=1)
            make_replay(editor, agent)

    def count():
        with CaptureQueriesContext(connection) as queries:
            panel(), panel("/new")
        return len(queries)

    add_runs()
    few = count()
    for _ in range(2):
        make_kept_case(editor, agent)
        make_replay(editor, agent)
        make_evaluation(editor, agent, count=1)
        cancel_run(editor, make_evaluation(editor, agent).id)
    assert count() == few


def test_a_viewer_reads_the_table_and_changes_nothing(editor, viewer, outsider, agent, model):
    run = make_evaluation(editor, agent)
    for actor, status in ((viewer, 403), (outsider, 404)):
        for path in (f"/agents/{agent.id}/evaluations/new", f"/runs/{run.id}/cancel", f"/runs/{run.id}/delete"):
            assert client_of(actor).post(path, TYPED, headers=HTMX).status_code == status
    page = client_of(viewer).get(f"/agents/{agent.id}/evaluations", headers=HTMX).text
    assert run.name in page
    assert "hx-post" not in page
    assert "/new" not in page


def test_deleting_the_run_on_show_leaves_its_page(editor, agent, model):
    run = cancel_run(editor, make_evaluation(editor, agent).id)
    headers = HTMX | {"HX-Current-URL": f"http://testserver/evaluations/{run.id}"}
    response = client_of(editor).post(f"/runs/{run.id}/delete", headers=headers)
    assert response["HX-Redirect"] == f"/agents/{agent.id}?evaluations"
    assert not Run.objects.exists()
