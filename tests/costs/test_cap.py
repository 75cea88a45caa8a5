import pytest

from evals.gate.publishing import refusal
from evals.runs.engine.serializers import CapInput
from evals.runs.evaluations.operations.starting import repeat_evaluation
from evals.runs.replays.operations import replay_again
from evals.runs.replays.standing import Coverage
from raiz.llm.prices import Price
from tests.edge import call
from tests.factories import make_evaluation, make_kept_case, make_replay
from tests.scripted_model import Raw, completion


@pytest.fixture
def cases(editor, agent):
    return [make_kept_case(editor, agent) for _ in range(6)]


def test_a_run_shows_what_it_used_at_the_prices_of_its_day(api, editor, agent, cases, priced, settings, work):
    run = work(make_replay(editor, agent))
    settings.RAIZ_PRICES = {"agent": Price(1, 1, 1), "judge": Price(1, 1, 1)}
    shown = api.get(f"/v1/raiz/eval-runs/{run.id}").json()
    assert shown["costUsd"] == pytest.approx(0.18)
    assert shown["usageByModel"]["judge"] == {"calls": 6, "inputTokens": 600, "cachedTokens": 0, "outputTokens": 60}


def test_a_cap_stops_a_replay_keeps_its_results_and_opens_no_gate(api, editor, agent, cases, priced, model, work):
    run = work(make_replay(editor, agent, maxCostUsd=0.09))
    shown = api.get(f"/v1/raiz/eval-runs/{run.id}").json()
    assert (shown["status"], shown["errorCode"], shown["maxCostUsd"]) == ("failed", "CAP_REACHED", 0.09)
    assert "spending cap" in shown["errorMessage"]
    assert (shown["passed"], shown["costUsd"], len(model.requests)) == (3, 0.09, 6)
    assert refusal(Coverage(agent, agent.content), run.id).details["reason"] == "not_completed"
    assert editor.user.notifications.get().facts["errorCode"] == "CAP_REACHED"


def test_a_server_that_reports_no_tokens_is_not_free_and_still_meets_the_cap(
    client, api, editor, agent, cases, priced, model, work
):
    model.agent = model.judge = lambda request: Raw(200, completion(model.default(request)) | {"usage": None})
    run = work(make_replay(editor, agent, maxTokens=13_000))
    shown = api.get(f"/v1/raiz/eval-runs/{run.id}").json()
    assert (shown["errorCode"], shown["costUsd"], len(model.requests)) == ("CAP_REACHED", None, 4)
    client.force_login(editor.user)
    page = client.get(f"/replays/{run.id}").text
    assert "Usó 4 llamadas\n" in page and "Precio desconocido" in page


def test_a_capped_simulation_spends_on_conversations_that_it_can_finish(editor, agent, model, work):
    model.turns = 2  # Seven calls a conversation, after three that write the scenarios.
    run = work(make_evaluation(editor, agent, count=20, maxTokens=(3 + 8 * 7 + 2) * 110))
    assert (run.status, run.error_code) == ("cancelled", "CAP_REACHED")
    assert (run.summary["done"], run.score, len(model.requests)) == (8, 100, 3 + 8 * 7 + 2)


def test_a_run_that_ends_just_at_its_cap_is_complete(editor, agent, cases, model, work):
    assert work(make_replay(editor, agent, maxTokens=12 * 110)).has_passed


def test_money_cannot_be_capped_without_a_price(api, editor, agent, cases, model, work):
    answer = api.post("/v1/raiz/eval-runs", {"agentId": agent.id, "confirmCost": True, "maxCostUsd": 1})
    assert answer.status_code == 400
    assert "agent, judge is unknown" in answer.json()["error"]["details"]["maxCostUsd"][0]
    assert not agent.runs.exists()
    assert work(make_replay(editor, agent)).cost_usd is None


def test_a_bad_cap_is_refused(api, agent, priced):
    bad = [("maxCostUsd", one) for one in (0, -1, "nan", "inf", "mucho", [])]
    for field, value in [*bad, ("maxTokens", 0), ("maxTokens", 10**12), ("maxTokens", 1.5)]:
        answer = api.post("/v1/raiz/eval-runs", {"agentId": agent.id, "confirmCost": True, field: value})
        assert list(answer.json()["error"]["details"]) == [field]


def test_every_way_to_start_takes_a_cap(editor, agent, cases, priced, work, monkeypatch):
    cap = {"confirmCost": True, "maxCostUsd": 3}
    monkeypatch.setattr("evals.gate.operations.MAX_CASES", 4)
    first, second = call("evalRuns.missing", editor, agentId=agent.id, **cap).rows
    assert (first.max_cost_usd, second.max_cost_usd) == (2, 1)
    assert replay_again(editor, first.id, max_cost_usd=3).max_cost_usd == 3
    assert repeat_evaluation(editor, work(make_evaluation(editor, agent)).id, max_cost_usd=3).max_cost_usd == 3


def test_a_repeat_keeps_its_cap_unless_it_is_given_another(api, editor, agent, priced, work):
    run = work(make_evaluation(editor, agent, maxCostUsd=3, maxTokens=9000))
    for given, cap in [({}, (3, 9000)), ({"maxCostUsd": 1}, (1, 9000)), ({"maxTokens": None}, (3, None))]:
        made = api.post(f"/v1/raiz/evaluations/{run.id}/repeat", {"confirmCost": True, **given}).json()
        assert (made["maxCostUsd"], made["maxTokens"]) == cap


def test_a_cap_holds_while_scenarios_are_written(editor, agent, model, work):
    model.latency = 0.02
    run = work(make_evaluation(editor, agent, count=300, maxTokens=4 * 110))
    assert (run.error_code, len(model.requests)) == ("CAP_REACHED", 4)


@pytest.mark.parametrize(
    ("field", "typed", "meant"),
    [
        *(("maxCostUsd", typed, 0.05) for typed in ("0,05", "0.05", ",05", "0,050", " US$ 0,05", "$0.05")),
        *(("maxCostUsd", typed, None) for typed in ("1,500", "1.500,50", "1,500.50")),
        *(("maxTokens", typed, 50_000) for typed in ("50000", "50.000", "50,000", "50 000")),
        ("maxTokens", "50,5", None),
    ],
)
def test_a_cap_is_read_as_people_type_it_or_refused(field, typed, meant):
    cap = CapInput(data={field: typed})
    assert (list(cap.validated_data.values()) if cap.is_valid() else [None]) == [meant]
