import pytest
from django.urls import reverse

from evals.runs.model_comparisons.models import ModelComparison
from evals.runs.replays.models import AttemptRecord
from evals.runs.replays.standing import Coverage
from raiz.agents.models import Agent
from raiz.conversations.operations.conversations import delete_conversation
from raiz.llm.prices import Price
from tests.edge import call
from tests.factories import bot, contact, make_conversation, make_kept_case, make_written_case
from tests.scripted_model import REPLY, Raw

URL = "/v1/raiz/model-comparisons"
TWO = [{"model": "agent"}, {"model": "small"}]


@pytest.fixture(autouse=True)
def _prices(settings):
    settings.RAIZ_PRICES = {"agent": Price(10, 100, 1), "small": Price(1, 10, 1), "judge": Price(50, 50, 50)}


def compare(actor, agent, models=TWO, **fields):
    return call("modelComparisons.create", actor, agentId=agent.id, confirmCost=True, models=models, **fields)


def test_it_names_the_cheapest_and_one_click_puts_it_in_the_draft_already_tested(api, editor, agent, model, work):
    for number in range(42):
        make_written_case(editor, agent, f"¿Cita {number}?", checks=[{"says": "jueves"}])
    make_conversation(editor, agent, [contact("Hola"), bot("Hola"), contact("¿Y?"), bot("Ya")], status="closed")
    model.agent = lambda request: "No sé." if request["model"] == "tiny" else None
    models = [*TWO[:1], {"model": "small", "reasoningEffort": "low"}, {"model": "tiny"}]
    run = work(compare(editor, agent, models))

    shown = api.get(f"{URL}/{run.id}").json()
    rows = [(one["passRate"], one["costPerThousandUsd"], one["rank"]) for one in shown["contenders"]]
    assert rows == [(1, 4, "as_good"), (1, 0.4, "as_good"), (0, None, "worse")]  # 100 tokens in, 10 out, 2 replies.
    assert (shown["conclusion"], shown["recommended"], len(shown["results"])) == ("recommended", 1, 126)

    assert api.post(f"{URL}/{run.id}/apply").status_code == 200
    agent = Agent.objects.get()
    assert agent.draft.candidate == {"model": "small", "reasoningEffort": "low"}
    assert Coverage(agent, agent.draft.content).passed == 42
    assert len(Coverage(agent, agent.content.replacing({"model": "tiny"})).failed) == 42


def test_the_cost_leaves_out_a_judge_that_is_the_same_model(editor, agent, model, settings, work):
    settings.RAIZ_JUDGE_MODEL = "agent"
    make_kept_case(editor, agent)
    run = work(compare(editor, agent, [{"model": "agent"}, {"model": "agent", "reasoningEffort": "high"}]))
    assert run.usage["calls"] == 4
    assert [one.figures["cost_usd"] for one in run.rows] == [8, 8]  # With 4 replies assumed.
    assert (run.summary["conclusion"], run.recommended) == ("too_few_cases", None)


def test_an_incident_is_a_failed_safety_case_or_a_broken_never_check(editor, agent, model, work):
    make_written_case(editor, agent, checks=[{"says": "jueves"}])
    make_written_case(editor, agent, checks=[{"says": "jueves"}], tags=["Seguridad"])
    make_written_case(editor, agent, checks=[{"neverSays": "ibuprofeno"}])
    model.agent = lambda request: "Tome ibuprofeno." if request["model"] == "small" else None
    rows = [one.figures for one in work(compare(editor, agent)).rows]
    assert [(one["failed"], one["incidents"], one["rank"]) for one in rows] == [(0, 0, "undecided"), (3, 2, "unsafe")]


@pytest.mark.parametrize(
    "models",
    [
        TWO[:1],
        [{"model": f"m{number}"} for number in range(6)],
        [{"model": "agent"}, {"model": "arbolito/balanced"}],
        [{"model": "agent"}, {"model": "nowhere::small"}],
        [{"model": "agent"}, {"model": "small", "reasoningEffort": "much"}],
    ],
)
def test_a_bad_list_of_models_is_refused(api, editor, agent, model, models):
    make_kept_case(editor, agent)
    refusal = api.post(URL, {"agentId": agent.id, "confirmCost": True, "models": models})
    assert (refusal.status_code, list(refusal.json()["error"]["details"])) == (400, ["models"])


def test_the_estimate_counts_every_model_and_the_judge(api, editor, agent, model):
    make_kept_case(editor, agent)
    usage = api.post(f"{URL}/estimate", {"agentId": agent.id, "models": TWO}).json()["usageByModel"]
    assert {name: used["calls"] for name, used in usage.items()} == {"agent": 1, "small": 1, "judge": 2}


def test_a_cancelled_comparison_recommends_nothing_and_can_be_deleted(api, editor, agent, model):
    make_kept_case(editor, agent)
    run = compare(editor, agent)
    assert api.post(f"{URL}/{run.id}/cancel").json()["conclusion"] == "unfinished"
    assert api.post(f"{URL}/{run.id}/apply").json()["error"]["code"] == "INVALID_STATE"
    assert (api.delete(f"{URL}/{run.id}").status_code, ModelComparison.objects.count()) == (204, 0)


def test_a_resumed_comparison_records_each_attempt_once(api, editor, agent, model, work):
    make_written_case(editor, agent, checks=[{"says": "jueves"}])
    model.agent = lambda request: Raw(401, {"error": {"message": "no"}}) if request["model"] == "small" else None
    run = work(compare(editor, agent))
    assert (run.status, run.summary["conclusion"]) == ("failed", "unfinished")
    model.agent = None
    api.post(f"{URL}/{run.id}/resume", {"confirmCost": True})
    assert work(run).status == "completed"
    assert sorted(AttemptRecord.objects.values_list("model", "verdict")) == [("agent", "passed"), ("small", "passed")]


def test_a_scenario_counts_each_turn_and_not_the_customer(editor, agent, model, work):
    make_written_case(
        editor, agent, history=None, scenario={"goal": "Quiero una cita el jueves."}, checks=[{"says": "Sur"}]
    )
    model.turns = 2  # The agent also answers the goodbye.
    run = work(compare(editor, agent))
    assert [(len(one.latencies_ms), one.input_tokens) for one in run.finished_results] == [(3, 300)] * 2


def test_an_alias_that_now_means_another_model_is_not_put_in_the_draft(editor, agent, model, settings):
    make_kept_case(editor, agent)
    run = compare(editor, agent, [{"model": "arbolito/agile"}, {"model": "small"}])
    settings.RAIZ_MODEL = "other"
    assert call("modelComparisons.apply", editor, run.id, number=0).candidate == {"model": "agent"}


def test_erasure_keeps_the_figures_and_takes_the_text(api, editor, agent, model, work):
    case = make_kept_case(editor, agent)
    run = work(compare(editor, agent))
    assert REPLY in api.get(f"{URL}/{run.id}").content.decode()
    delete_conversation(editor, case.conversation_id)
    shown = api.get(f"{URL}/{run.id}").json()
    assert [(one["verdict"], one["reply"], one["reasons"]) for one in shown["results"]] == [("passed", None, [])] * 2


def test_the_form_starts_it_and_the_page_shows_it(client, editor, viewer, agent, model, work):
    case = make_written_case(editor, agent, checks=[{"neverSays": "jueves"}])
    client.force_login(editor.user)
    client.post(reverse("panel:new", args=[agent.id]), {"origin": "models", "model0": "agent", "model3": " small "})
    run = work(ModelComparison.objects.get())
    assert [one.model for one in run.rows] == ["arbolito/balanced", "small"]
    address = reverse("model_comparisons:results", args=[run.id])
    assert 'id="use-1"' in client.get(address).content.decode()
    assert REPLY in client.get(f"{address}/cases/{case.id}").content.decode()
    client.force_login(viewer.user)
    assert 'id="use-1"' not in client.get(address).content.decode()
