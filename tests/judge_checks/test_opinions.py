import pytest

from evals.checks.statistics import rate_interval
from evals.gate.publishing import refusal
from evals.runs.judge_checks.operations.opinions import get_agreement, withdraw_opinion
from evals.runs.replays.standing import Coverage
from raiz.common.errors import Forbidden, InvalidState, NotFound
from tests.edge import call
from tests.factories import make_evaluation, make_kept_case, make_replay
from tests.scripted_model import BAD

OPINIONS = "/v1/raiz/opinions"
TONE = {"name": "Tono amable", "description": "Trata de usted al paciente."}


@pytest.fixture
def failed(editor, agent, model, work):
    make_kept_case(editor, agent)
    model.agent = BAD
    return work(make_replay(editor, agent)).results.get()


def test_disagreeing_changes_neither_the_run_nor_the_gate(api, agent, failed):
    address = f"/v1/raiz/eval-runs/{failed.run_id}"
    before = api.get(address).json()
    first = api.post(OPINIONS, {"resultId": failed.id, "agrees": True})
    second = api.post(OPINIONS, {"resultId": failed.id, "agrees": False})
    assert (first.status_code, second.status_code, first.json()["id"]) == (201, 200, second.json()["id"])
    assert api.get(address).json() == before
    assert refusal(Coverage(agent, agent.content), failed.run_id).details["reason"] == "not_all_passed"
    assert api.get(OPINIONS, {"agentId": agent.id, "agrees": "false"}).json()["data"] == [second.json()]
    assert api.get(OPINIONS, {"agrees": "true"}).json()["data"] == []
    assert api.delete(f"{OPINIONS}/{first.json()['id']}").status_code == 204
    assert api.get(OPINIONS).json()["data"] == []


def test_agreement_counts_verdicts_for_each_criterion_and_judge(api, admin, editor, agent, failed, settings, work):
    criteria = [{"key": "relevance"}, TONE]
    first, *others = work(make_evaluation(editor, agent, count=3, criteria=criteria)).results.all()
    settings.RAIZ_JUDGE_MODEL = "other"
    by_other = make_evaluation(editor, agent, count=1, criteria=criteria).results.get()
    type(by_other).objects.filter(pk=by_other.pk).update(findings=first.findings, finished_at=first.finished_at)
    for result in (first, *others, by_other):
        call("opinions.create", editor, resultId=result.id, criterion="relevance", agrees=True)
    call("opinions.create", admin, resultId=first.id, criterion="relevance", agrees=False)
    call("opinions.create", admin, resultId=first.id, criterion="tono_amable", agrees=True)
    call("opinions.create", admin, resultId=failed.id, agrees=False)
    rows = api.get(f"/v1/raiz/agents/{agent.id}/judge-agreement").json()["data"]
    assert [(row["judge"], row["criterion"], row["name"], row["agreed"], row["reviewed"]) for row in rows] == [
        ("judge", None, "Verdicts on cases", 0, 1),
        ("judge", "relevance", "Contextual relevance", 2, 3),
        ("judge", "tono_amable", "Tono amable", 1, 1),
        ("other", "relevance", "Contextual relevance", 1, 1),
    ]
    assert rows[1]["rateInterval"] == list(rate_interval(2, 3))


def test_there_is_no_opinion_on_what_was_not_judged(api, editor, agent, failed, model, work):
    model.judge = "no es JSON"
    unjudged, unscored = work(make_replay(editor, agent)), work(make_evaluation(editor, agent, count=1))
    for body in (
        {"resultId": unjudged.results.get().id},
        {"resultId": unscored.results.get().id, "criterion": "relevance"},
    ):
        with pytest.raises(InvalidState):
            call("opinions.create", editor, **body | {"agrees": True})
    for body in ({"resultId": failed.id, "criterion": "relevance"}, {"resultId": unscored.results.get().id}):
        assert list(api.post(OPINIONS, body | {"agrees": True}).json()["error"]["details"]) == ["criterion"]


def test_only_the_workspaces_editors_give_one_and_only_its_author_withdraws_it(
    admin, editor, viewer, outsider, agent, failed
):
    body = {"resultId": failed.id, "agrees": True}
    with pytest.raises(Forbidden):
        call("opinions.create", viewer, **body)
    with pytest.raises(NotFound):
        call("opinions.create", outsider, **body)
    with pytest.raises(NotFound):
        withdraw_opinion(admin, call("opinions.create", editor, **body).row.id)
    assert get_agreement(viewer, agent.id).rows[0].reviewed == 1
