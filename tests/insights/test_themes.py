import json
from datetime import timedelta

import pytest
from django.utils import timezone

from evals.cases.models import Case
from evals.insights.grouping import find_themes
from evals.insights.models import Grouping, Theme
from evals.insights.themes import get_themes, make_theme_cases, request_themes
from raiz.common.errors import Forbidden, InvalidState, NotFound
from raiz.conversations.models import Message
from raiz.conversations.operations import delete_conversation
from tests.factories import make_evaluation
from tests.insights.clinic import CRITERIA, add_closed, booking, judge
from tests.scripted_model import BAD, Raw

CONFIRMED = {"confirmCost": True}
PRICES = {"name": "Inventa precios", "expectation": "Dar solo precios que estén en los documentos."}
UNUSED = {"name": "No saluda", "expectation": "Saludar."}


@pytest.fixture
def evaluation(editor, agent, model, work):
    model.judge = lambda request: judge(request, "Le dio a Marta, cédula 52123456, un precio inventado.")
    add_closed(editor, agent, booking(BAD), 3, contact={"name": "Marta Ruiz"})
    add_closed(editor, agent, booking())
    evaluation = work(make_evaluation(editor, agent, "live", criteria=CRITERIA))
    assert len(model.requests) == 4
    model.requests.clear()
    model.judge = [{"themes": [UNUSED, PRICES]}, {"c1": 2, "c2": 2, "c3": 0}]
    return evaluation


@pytest.fixture
def theme(editor, evaluation, work):
    return work(request_themes(editor, evaluation.id, CONFIRMED)).themes.get()


def test_weak_conversations_are_grouped_on_request_and_the_evaluation_stays_as_it_was(api, evaluation, model, work):
    address = f"/v1/raiz/evaluations/{evaluation.id}"
    before = api.get(address).json()
    assert api.get(f"{address}/themes").status_code == 404
    assert [api.post(f"{address}/themes", CONFIRMED).json()["status"] for _ in "12"] == ["queued", "queued"]
    work()
    grouping = api.get(f"{address}/themes").json()
    [theme] = grouping["themes"]
    assert (grouping["status"], grouping["weak"], grouping["ungrouped"]) == ("completed", 3, 1)
    assert (theme["name"], theme["count"], len(theme["examples"])) == (PRICES["name"], 2, 2)
    assert len(api.get(f"{address}/themes/{theme['id']}/conversations").json()["data"]) == 2
    assert (grouping["usage"]["calls"], api.get(address).json()) == (2, before)
    sent = " ".join(model.prompts("judge"))
    assert ("Spanish" in sent, "precio inventado" in sent, "Marta" in sent, "52123456" in sent) == (
        True,
        True,
        False,
        False,
    )


def test_one_click_makes_cases_of_the_faulty_replies_and_a_second_adds_none(api, evaluation, theme):
    address = f"/v1/raiz/evaluations/{evaluation.id}/themes/{theme.id}/cases"
    assert [api.post(address, {}).json()["created"] for _ in "12"] == [2, 0]
    made = [
        (case.status, case.expectation, Message.objects.get(pk=case.reply_message_id).text)
        for case in Case.objects.all()
    ]
    assert made == [("open", PRICES["expectation"], BAD)] * 2


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        (["No sé"], "MODEL_ERROR"),
        ([{"themes": [PRICES | {"expectation": "Llamar al 3001234567."}]}], "MODEL_ERROR"),
        ([{"themes": [PRICES | {"name": "Confunde a [name 1]"}]}], "MODEL_ERROR"),
        ([{"themes": [PRICES]}, {"c1": 1, "c2": 2, "c3": 1}], "MODEL_ERROR"),
        ([{"themes": [PRICES]}, {"c1": 1}], "MODEL_ERROR"),
        ([Raw(401)], "MODEL_UNAUTHORIZED"),
    ],
)
def test_an_unusable_answer_gives_no_themes(editor, evaluation, model, work, answers, code):
    model.judge = answers
    grouping = work(request_themes(editor, evaluation.id, CONFIRMED))
    assert (grouping.status, grouping.error_code, grouping.themes.count()) == ("failed", code, 0)


def test_each_call_reads_a_bounded_batch_and_every_conversation_is_counted(
    editor, evaluation, model, work, monkeypatch
):
    for module in ("core.themes", "insights.grouping"):
        monkeypatch.setattr(f"evals.{module}.READ_AT_ONCE", 2)
    model.judge = None
    grouping = work(request_themes(editor, evaluation.id, CONFIRMED))
    read = [len(json.loads(request["messages"][-1]["content"])["conversations"]) for request in model.requests]
    assert (sorted(read), grouping.themes.get().count) == ([1, 2, 2], 3)


def test_a_dead_workers_request_fails_and_can_be_made_again(editor, evaluation, model, work):
    lost = request_themes(editor, evaluation.id, CONFIRMED)
    Grouping.objects.update(stage="running", deadline=timezone.now() - timedelta(seconds=1))
    assert get_themes(editor, evaluation.id).error_code == "INTERRUPTED"
    again = work(request_themes(editor, evaluation.id, CONFIRMED))
    find_themes(lost.id), find_themes(again.id)
    assert (again.status, len(model.requests)) == ("completed", 2)


def test_erasing_a_conversation_takes_the_themes_with_it(editor, theme):
    delete_conversation(editor, theme.results.first().conversation_id)
    assert not Theme.objects.exists()


def test_erasure_wins_over_themes_that_are_being_written(editor, evaluation, model, work):
    erased = [evaluation.results.order_by("rank").first().conversation_id]
    model.judge = lambda request: delete_conversation(editor, erased.pop()) if erased else None
    request_themes(editor, evaluation.id, CONFIRMED)
    work()
    assert (erased, Grouping.objects.exists(), Theme.objects.exists()) == ([], False, False)


def test_only_an_editor_groups_and_only_what_has_ended_with_low_scores(
    editor, viewer, outsider, agent, theme, model, work
):
    evaluation_id = theme.grouping.evaluation_id
    with pytest.raises(Forbidden):
        request_themes(viewer, evaluation_id, CONFIRMED)
    with pytest.raises(NotFound):
        make_theme_cases(outsider, evaluation_id, theme.id, {})
    model.judge = None
    flawless = make_evaluation(editor, agent)
    with pytest.raises(InvalidState, match="still running"):
        request_themes(editor, flawless.id, CONFIRMED)
    with pytest.raises(InvalidState, match="nothing to group"):
        request_themes(editor, work(flawless).id, CONFIRMED)
