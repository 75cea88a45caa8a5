import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from evals.runs.engine.operations import cancel_run
from evals.runs.evaluations.ranking import Ranking
from raiz.conversations.operations.conversations import delete_conversation
from tests.edge import call
from tests.factories import bot, contact, make_conversation, make_evaluation
from tests.scripted_model import BAD, Raw


def client_of(actor):
    client = Client()
    client.force_login(actor.user)
    return client


def read(actor, path):
    response = client_of(actor).get(path, follow=True)
    assert response.status_code == 200
    return response.text


def queries_of(actor, path):
    client = client_of(actor)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    return len(queries)


def make_traffic(actor, agent, *replies, closing="resolved", turns=1):
    closed = {"status": "closed", "closeReason": closing}
    return [make_conversation(actor, agent, [contact("Hola"), bot(reply)] * turns, **closed) for reply in replies]


@pytest.fixture
def evaluate(editor, agent, model, work):
    return lambda **fields: work(make_evaluation(editor, agent, "live", window="all", **fields))


def test_results_show_each_figure_with_its_interval_and_what_went_unscored(editor, viewer, agent, model, evaluate):
    make_traffic(editor, agent, "Bien", "Bien", "Bien", BAD, "Ilegible")
    model.judge = lambda request: "?" if "Ilegible" in request["messages"][-1]["content"] else None
    page = read(viewer, f"/runs/{evaluate().id}")
    assert 'aria-label="75 de 100"' in page
    assert "Intervalo del 95 %: 0–100" in page.replace("\xa0", " ") and "Intervalo: 57–100" in page
    assert "1 conversación quedó sin puntaje" in page
    assert "5 de las 50" in page
    assert "Repetir" not in page


def test_conversations_are_filtered_and_ranked_by_the_chosen_criterion(editor, agent, evaluate):
    make_traffic(editor, agent, "Bien", "Bien")
    make_traffic(editor, agent, BAD, closing="abandoned")
    run = evaluate()
    worst, good, odd = run.results.order_by("rank", "id")
    odd.findings[0]["score"], worst.findings[0]["score"] = 10, None
    for result in (odd, worst):
        result.save()
    assert Ranking(run, {}).ids == [worst.id, good.id, odd.id]
    assert Ranking(run, {"criterion": "hallucination"}).ids == [odd.id, good.id]
    assert Ranking(run, {"closing": "abandoned"}).ids == [worst.id]
    assert Ranking(run, {"criterion": "no-score"}).ids == []
    assert f"{good.id}?criterion=hallucination" in read(
        editor, f"/evaluations/{run.id}/conversations/{odd.id}?criterion=hallucination"
    )
    assert client_of(editor).get(f"/evaluations/{run.id}?closing=nada").status_code == 400
    assert "Ninguna conversación coincide" in read(editor, f"/evaluations/{run.id}?personality=nadie&page=x")


def test_markup_in_a_name_a_message_or_a_reason_stays_text(editor, agent, evaluate):
    markup = '"><img src=x>'
    make_traffic(editor, agent, markup)
    run = evaluate(name=markup, criteria=[{"name": markup, "description": markup}])
    result = run.results.get()
    result.findings[0] |= {"reason": markup, "score": 10}
    result.save()
    for path in ("", "/configuration", f"/conversations/{result.id}"):
        page = read(editor, f"/evaluations/{run.id}{path}")
        assert "&lt;img src=x&gt;" in page
        assert "<img src=x" not in page


def test_an_erased_conversation_keeps_its_scores(editor, agent, evaluate):
    [conversation] = make_traffic(editor, agent, "Secreto")
    run = evaluate()
    delete_conversation(editor, conversation.id)
    page = read(editor, f"/evaluations/{run.id}/conversations/{run.results.get().id}")
    assert "Secreto" not in page
    assert "se borró" in page
    assert re.search(r"</svg>\s*100", page)


def test_a_failed_run_says_what_to_do_and_a_cancelled_one_what_it_kept(admin, agent, model, work):
    cancelled = cancel_run(admin, make_evaluation(admin, agent).id)
    assert "0 de 2" in read(admin, f"/evaluations/{cancelled.id}")
    model.customer = Raw(401)
    page = read(admin, f"/evaluations/{work(make_evaluation(admin, agent)).id}")
    assert "OPENAI_API_KEY" in page
    assert "/settings/model" in page


def test_the_configuration_shows_what_the_draft_has_changed_since(editor, agent, model, work):
    run = work(make_evaluation(editor, agent))
    assert "<ins>" not in read(editor, f"/evaluations/{run.id}/configuration")
    call("drafts.update", editor, agent.id, instructions="Agendas citas por WhatsApp. Saluda.")
    assert re.search(r"<ins>[^<]*Saluda", read(editor, f"/evaluations/{run.id}/configuration"))


def test_an_outsider_finds_nothing(editor, outsider, agent, model, work):
    run = work(make_evaluation(editor, agent))
    pages = ("", "/configuration", f"/conversations/{run.results.first().id}")
    for path in (f"/runs/{run.id}", *(f"/evaluations/{run.id}{page}" for page in pages)):
        assert client_of(outsider).get(path).status_code == 404


def test_queries_do_not_grow_with_conversations_or_messages(editor, agent, evaluate):
    def counts(run):
        longest = run.results.order_by("conversation__message_count").last()
        return [queries_of(editor, f"/evaluations/{run.id}{page}") for page in ("", f"/conversations/{longest.id}")]

    make_traffic(editor, agent, BAD)
    few = counts(evaluate())
    make_traffic(editor, agent, *[BAD] * 6, turns=4)
    assert counts(evaluate()) == few
