import json

import pytest

from evals.cases.models import Case
from evals.runs.engine.models import Run
from evals.runs.engine.operations import cancel_run, delete_run
from evals.runs.themes.models import Theme, ThemeRun
from evals.runs.themes.operations import make_theme_cases, request_themes
from raiz.common.errors import Forbidden, InvalidState, NotFound
from raiz.conversations.models import Message
from raiz.conversations.operations.conversations import delete_conversation
from raiz.llm.prices import Price
from tests.factories import make_evaluation
from tests.map.clinic import CRITERIA, add_closed, booking, judge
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
    return work(request_themes(editor, evaluation.id)).themes.get()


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
    grouping = work(request_themes(editor, evaluation.id))
    assert (grouping.status, grouping.error_code, grouping.themes.count()) == ("failed", code, 0)


def test_each_call_reads_a_bounded_batch_and_every_conversation_is_counted(
    editor, evaluation, model, work, monkeypatch
):
    for module in ("naming", "operations"):
        monkeypatch.setattr(f"evals.runs.themes.{module}.READ_AT_ONCE", 2)
    model.judge = None
    grouping = work(request_themes(editor, evaluation.id))
    read = [len(json.loads(request["messages"][-1]["content"])["conversations"]) for request in model.requests]
    assert (sorted(read), grouping.themes.get().count) == ([1, 2, 2], 3)


def test_erasing_a_conversation_takes_the_themes_with_it(editor, theme):
    delete_conversation(editor, theme.results.first().conversation_id)
    assert not Theme.objects.exists()


def test_erasure_wins_over_themes_that_are_being_written(editor, evaluation, model, work):
    erased = [evaluation.results.order_by("rank").first().conversation_id]
    model.judge = lambda request: delete_conversation(editor, erased.pop()) if erased else None
    request_themes(editor, evaluation.id)
    work()
    assert (erased, ThemeRun.objects.exists(), Theme.objects.exists()) == ([], False, False)


def test_only_an_editor_groups_and_only_what_has_ended_with_low_scores(
    editor, viewer, outsider, agent, theme, model, work
):
    evaluation_id = theme.run.source_id
    with pytest.raises(Forbidden):
        request_themes(viewer, evaluation_id)
    with pytest.raises(NotFound):
        make_theme_cases(outsider, evaluation_id, theme.id)
    model.judge = None
    flawless = make_evaluation(editor, agent)
    with pytest.raises(InvalidState, match="still running"):
        request_themes(editor, flawless.id)
    with pytest.raises(InvalidState, match="nothing to group"):
        request_themes(editor, work(flawless).id)


@pytest.mark.parametrize(
    ("answers", "cap", "code"),
    [
        ([Raw(401)], {}, "MODEL_UNAUTHORIZED"),
        ([{"themes": [UNUSED]}, "No sé"], {}, "MODEL_ERROR"),
        (None, {"maxTokens": 1}, "CAP_REACHED"),
    ],
)
def test_grouping_again_keeps_the_old_themes_until_it_succeeds(
    api, client, editor, evaluation, theme, model, work, answers, cap, code
):
    address, model.judge = f"/v1/raiz/evaluations/{evaluation.id}/themes", answers
    assert [one["id"] for one in api.post(address, CONFIRMED | cap).json()["themes"]] == [theme.id]
    work()
    failed = api.get(address).json()
    assert (failed["status"], failed["errorCode"], [one["id"] for one in failed["themes"]]) == (
        "failed",
        code,
        [theme.id],
    )
    client.force_login(editor.user)
    page = client.get(f"/evaluations/{evaluation.id}/themes").text
    assert theme.name in page and 'id="themes-failure"' in page

    model.judge = [{"themes": [UNUSED]}, {"c1": 1, "c2": 1, "c3": 1}]
    work(request_themes(editor, evaluation.id))
    assert (Theme.objects.get().name, ThemeRun.objects.count()) == (UNUSED["name"], 1)


def test_themes_have_an_estimate_and_a_price(api, evaluation, model, work, settings):
    settings.RAIZ_PRICES = {"judge": Price(100, 1000, 10)}
    address = f"/v1/raiz/evaluations/{evaluation.id}/themes"
    estimate = api.post(f"{address}/estimate", {}).json()
    assert (estimate["items"], estimate["usage"]["calls"], estimate["costUsd"] > 0, model.requests) == (3, 2, True, [])
    assert api.post(address, CONFIRMED).json()["themes"] == []
    work()
    assert api.get(address).json()["costUsd"] == pytest.approx(0.04)


def test_deleting_the_evaluation_leaves_no_run_behind(editor, evaluation, theme):
    delete_run(editor, evaluation.id)
    assert not Run.objects.exists()


def test_with_nothing_scored_it_does_not_say_that_no_score_is_low(editor, agent, model):
    with pytest.raises(InvalidState, match="No conversation was scored"):
        request_themes(editor, cancel_run(editor, make_evaluation(editor, agent).id).id)


def test_whoever_asked_for_themes_is_told_and_the_link_outlives_the_run(client, editor, evaluation, theme):
    ThemeRun.objects.all().delete()
    client.force_login(editor.user)
    bell = client.post("/notifications/read").text
    assert (f'href="/evaluations/{evaluation.id}/themes"' in bell, "Encontró 1 tema." in bell) == (True, True)
