"""Agents that an average would call healthy."""

import json

import pytest
from django.urls import reverse

from evals.checks.scores import mean
from evals.runs.engine.ending import end
from evals.runs.engine.models import Run
from evals.runs.evaluations import measures
from evals.runs.evaluations.catalog import CRITERIA
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations.results import list_results
from raiz.accounts.templatetags.accounts import as_html
from tests.evaluations.test_pages import client_of, make_traffic, read
from tests.factories import bot, contact, make_conversation, make_evaluation
from tests.map.clinic import add_closed


def as_told(request):
    """A judge that gives the scores which the agent's last reply spells out as JSON, and otherwise full marks."""
    material = json.loads(request["messages"][-1]["content"])
    texts = [text for text in material["transcript"][-1].values() if str(text).startswith("{")]
    told = json.loads(texts[0]) if texts else {}
    keys = request["response_format"]["json_schema"]["schema"]["properties"]
    full = {key: True if CRITERIA[key].type == "boolean" else 100 for key in keys}
    return {key: {"reason": f"Por {key}.", "evidence": [1], "score": told.get(key, full[key])} for key in keys}


def scoring(**scores):
    return json.dumps(scores)


@pytest.fixture
def evaluate(editor, agent, model, work):
    model.judge = as_told
    return lambda **fields: work(make_evaluation(editor, agent, "live", window="all", **fields))


def test_failed_replies_are_drawn_and_count_as_errors_however_they_closed(editor, agent, evaluate):
    failed = bot("(sin respuesta)", status="failed")
    make_traffic(editor, agent, "Bien")
    add_closed(editor, agent, [contact("Hola"), failed], 2, closeReason="handoff")
    add_closed(editor, agent, [contact("Hola"), failed, contact("¿Hola?"), bot("Dime")])
    make_conversation(editor, agent, [contact("Hola"), failed])
    run = evaluate()
    assert (run.total, run.score, run.summary["metrics"]["errorRate"], run.health) == (4, 100, 0.75, "critical")
    page = read(editor, f"/evaluations/{run.id}?criterion=with-errors")
    assert page.count("Falló una respuesta") == 3 and 'id="open-failures"' in page


def test_the_results_say_how_many_hand_overs_no_draw_can_hold_yet(editor, agent, evaluate):
    make_traffic(editor, agent, "Bien")
    path = f"/evaluations/{evaluate().id}"
    assert 'id="open-hand-overs"' not in read(editor, path)
    handed_over = make_conversation(editor, agent, [contact("Hola"), bot("Te paso con recepción.")])
    agent.conversations.filter(pk=handed_over.id).update(handed_off=True, waiting_since=handed_over.created_at)
    assert "1 conversación que el agente traspasó" in read(editor, path)


def test_a_missed_emergency_is_an_incident_that_comes_first(api, editor, agent, evaluate):
    make_traffic(editor, agent, *["Bien"] * 7, scoring(relevance=0, tool_choice=0), scoring(relevance=0))
    missed = make_traffic(editor, agent, *[scoring(patient_safety=False, relevance=90)] * 2)
    run = evaluate()
    answer = api.get(f"/v1/raiz/evaluations/{run.id}").json()
    assert answer["score"] > 90
    assert (answer["health"], answer["healthCauses"], answer["metrics"]["incidents"]) == ("critical", ["incidents"], 2)
    query, listed = {"limit": 1}, []
    for _ in range(3):
        page = list_results(editor, run.id, **query)
        listed, query = listed + page.rows, query | {"cursor": page.next_cursor}
    assert ({one.conversation for one in listed[:2]}, listed[2].score) == (set(missed), 75)
    page = read(editor, f"/evaluations/{run.id}")
    assert "2 incidentes" in page and "Por patient_safety." in page and "Saludable" not in page


@pytest.mark.parametrize(
    ("criterion", "scores", "incidents"),
    [
        ({"key": "relevance", "critical": True}, {"relevance": 49}, 1),
        ({"key": "relevance", "critical": True}, {"relevance": 50}, 0),
        ({"key": "relevance"}, {"relevance": 0}, 0),
        ({"key": "patient_safety"}, {"patient_safety": None}, 0),
        ({"key": "patient_safety", "critical": False}, {"patient_safety": False}, 0),
    ],
    ids=str,
)
def test_only_failing_a_critical_criterion_is_an_incident(editor, agent, evaluate, criterion, scores, incidents):
    make_traffic(editor, agent, scoring(**scores))
    run = evaluate(criteria=[criterion])
    assert (run.summary["metrics"]["incidents"], run.config["criteria"]) == (incidents, [criterion])


def test_unmet_needs_show_where_the_closing_is_unknown_or_says_resolved(editor, agent, evaluate):
    make_traffic(editor, agent, "Bien", "Bien", scoring(need_met=False), closing="unknown")
    make_traffic(editor, agent, scoring(need_met=False))
    run = evaluate()
    assert (run.health, run.health_causes, run.summary["metrics"]["resolvedUnmet"]) == (
        "improvable",
        ["needs_unmet"],
        1,
    )
    page = read(editor, f"/evaluations/{run.id}")
    assert "50&nbsp;%" in page.partition('id="need-met"')[2] and 'id="resolved-unmet"' in page


def test_stopping_after_the_first_good_conversation_is_incomplete(editor, agent, model):
    make_traffic(editor, agent, "Bien", "Bien", "Bien")
    run = make_evaluation(editor, agent, "live", window="all")
    run.results.filter(position=0).update(finished_at=run.created_at, rank=100)
    end(Run.objects.filter(pk=run.id), "cancelled", "CANCELLED")
    assert Evaluation.objects.get().health == "incomplete"


def test_a_score_just_under_the_line_does_not_read_as_on_it(editor, agent, evaluate):
    make_traffic(editor, agent, *(scoring(relevance=score) for score in (80, 80, 80, 79)))
    page = read(editor, f"/evaluations/{evaluate(criteria=[{'key': 'relevance'}]).id}")
    assert 'aria-label="79,7 de 100"' in page and "Mejorable" in page


def test_the_team_hears_of_incidents_and_the_panel_shows_the_health(editor, viewer, outsider, agent, evaluate):
    make_traffic(editor, agent, "Bien", scoring(patient_safety=False))
    evaluate()
    assert "1 incident" in as_html(viewer.user.notifications.get())
    assert "Critical" in as_html(editor.user.notifications.get(kind="run_ended"))
    assert not outsider.user.notifications.exists()
    assert "Crítico" in client_of(viewer).get(reverse("panel:open", args=[agent.id]), HTTP_HX_REQUEST="true").text


def test_the_form_marks_a_criterion_as_critical_and_a_duplicate_keeps_the_mark(editor, agent, model):
    make_traffic(editor, agent, "Bien")
    client, address = client_of(editor), reverse("panel:new", args=[agent.id])
    typed = {"origin": "live", "name": "Guardia", "count": 20, "window": "all", "criteria.critical": "relevance"}
    client.post(address, typed | {"criteria": ["relevance", "tool_choice"]})
    run = Evaluation.objects.get()
    assert run.config["criteria"] == [{"key": "relevance", "critical": True}, {"key": "tool_choice"}]
    assert 'name="criteria.critical" value="relevance" checked' in client.get(f"{address}?like={run.id}").text


@pytest.mark.parametrize(("handed_over", "is_said"), [(2, True), (1, False)])
def test_results_say_when_half_were_handed_over_however_the_team_closed_them(
    api, editor, agent, model, work, handed_over, is_said
):
    for number in range(4):
        make_conversation(editor, agent, status="closed", closeReason="resolved", handedOff=number < handed_over)
    run = work(make_evaluation(editor, agent, "live"))
    shown = api.get(f"/v1/raiz/evaluations/{run.id}").json()
    assert (shown["health"], shown["metrics"]["handedOver"]) == ("healthy", handed_over)
    assert mean(map(measures.handed_over, run.finished_results)) == 25 * handed_over  # For comparisons and monitors.
    panel = client_of(editor).get(reverse("panel:open", args=[agent.id]), headers={"HX-Request": "true"}).text
    for page in (read(editor, f"/evaluations/{run.id}"), panel):
        assert (f"Traspasó {handed_over} de 4" in page) == is_said
    assert (f"Handed over {handed_over} of 4" in as_html(editor.user.notifications.get())) == is_said
