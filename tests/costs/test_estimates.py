"""Each estimate is set against the same run, on a scripted model that counts what it was really sent."""

import json

import pytest

from evals.runs.costs.sizes import tokens
from evals.runs.judge_checks.operations.checks import estimate_judge_check, start_judge_check
from raiz.common.errors import NotFound
from tests.edge import call
from tests.factories import (
    FLOW,
    SLOTS_TOOL,
    bot,
    contact,
    make_agent,
    make_conversation,
    make_evaluation,
    make_kept_case,
    make_replay,
)
from tests.scripted_model import Calls

LOOKED_UP = [{"name": "buscar_cupos", "arguments": {"sede": "Norte"}, "result": {"cupos": ["lunes 8:00"] * 20}}]
CHAT = [contact("Hola"), bot("¿Qué necesita?"), contact("¿Cita en la Norte?"), bot("No hay.", toolCalls=LOOKED_UP)]


@pytest.fixture
def agent(editor, priced, model):
    model.agent = lambda request: (
        None if request["messages"][-1]["role"] == "tool" else Calls("buscar_cupos", {"sede": "Norte"})
    )
    return make_agent(editor, instructions="Agendas citas. " * 100, integrationSkills=[SLOTS_TOOL], flow=FLOW)


def assert_close(estimate, run, model):
    sent = [[request["messages"], request.get("tools"), request.get("response_format")] for request in model.requests]
    texts = json.dumps(sent, ensure_ascii=False).replace("\\", "")
    assert (estimate.items, estimate.usage.calls) == (run.total, run.usage["calls"])
    assert estimate.usage.input_tokens == pytest.approx(tokens(texts), rel=0.15)
    model.requests.clear()


def test_a_replay_and_a_proposal(editor, agent, model, work):
    cases = [make_kept_case(editor, agent, CHAT) for _ in range(3)]
    longer = {"candidate": {"instructions": "Agendas citas. " * 900}, "repeats": 2}
    for fields in ({}, longer, {"caseIds": [cases[0].id]}, {"feedbackCaseId": cases[0].id}):
        estimate = call("evalRuns.estimate", editor, agentId=agent.id, **fields)
        assert_close(estimate, work(make_replay(editor, agent, **fields)), model)


def test_what_is_missing_and_a_check_of_the_judge(editor, agent, model, work):
    cases = [make_kept_case(editor, agent, CHAT, preferredResponse=text) for text in (None, None, "Hay en la Sur.")]
    body = {"agentId": agent.id, "confirmCost": True}
    assert_close(estimate_judge_check(editor, agent.id), work(start_judge_check(editor, agent.id)), model)
    work(make_replay(editor, agent, caseIds=[cases[0].id]))
    model.requests.clear()
    rest = [case.id for case in cases[1:]]
    assert_close(
        call("evalRuns.estimateMissing", editor, **body), work(make_replay(editor, agent, caseIds=rest)), model
    )
    assert call("evalRuns.estimateMissing", editor, **body).usage.calls == 0


def test_a_live_evaluation_counts_only_the_traffic_that_there_is(editor, agent, model, work):
    for turns in (1, 2, 9):
        make_conversation(editor, agent, CHAT * turns, status="closed", closeReason="resolved")
    estimate = call("evaluations.estimate", editor, agentId=agent.id, origin="live", count=50)
    assert_close(estimate, work(make_evaluation(editor, agent, "live", count=50)), model)


def test_a_simulation_learns_from_the_ones_before(editor, agent, model, work):
    body = {"agentId": agent.id, "origin": "simulated", "behavior": "El paciente quiere mover su cita.", "count": 12}
    assert call("evaluations.estimate", editor, **body).basis == "assumption"
    make_conversation(editor, agent, CHAT * 30, status="closed", closeReason="resolved")
    from_traffic = call("evaluations.estimate", editor, **body)
    assert (from_traffic.basis, from_traffic.usage_by_model["customer"].calls) == ("conversations", 3 + 12 * 10)

    work(make_evaluation(editor, agent, count=2))
    model.requests.clear()
    estimate, run = call("evaluations.estimate", editor, **body), work(make_evaluation(editor, agent, count=12))
    assert (estimate.basis, estimate.usage.output_tokens) == ("simulations", run.usage["output_tokens"])
    assert_close(estimate, run, model)


def test_the_api_gives_money_only_when_every_price_is_known(api, editor, outsider, agent, model, settings):
    make_kept_case(editor, agent)
    known = api.post("/v1/raiz/eval-runs/estimate", {"agentId": agent.id}).json()
    agents, judges = (known["usageByModel"][name] for name in ("agent", "judge"))
    cents = (
        sum(rate * (used["inputTokens"] + 10 * used["outputTokens"]) for rate, used in ((1, agents), (2, judges))) / 200
    )
    assert (known["costUsd"], known["unpricedModels"]) == (pytest.approx(cents / 100), [])

    del settings.RAIZ_PRICES["judge"]
    unknown = api.post("/v1/raiz/eval-runs/estimate", {"agentId": agent.id}).json()
    assert (unknown["costUsd"], unknown["unpricedModels"], unknown["usage"]) == (None, ["judge"], known["usage"])
    assert (model.requests, agent.runs.count()) == ([], 0)
    with pytest.raises(NotFound):
        call("evalRuns.estimate", outsider, agentId=agent.id)
