import json

import pytest
from django.urls import reverse

from evals.cases.models import Case
from evals.runs.evaluations.models import Evaluation
from raiz.common.errors import InvalidInput, NotFound
from raiz.conversations.operations.conversations import delete_conversation
from tests.edge import call
from tests.factories import SLOTS_TOOL, make_agent, make_evaluation, make_replay
from tests.scripted_model import REPLY, Calls

BEHAVIOR = "El día que pide el paciente no tiene cupo."


@pytest.fixture
def agent(editor, model):
    """Its tool's address is the scripted model's, which fails a turn that really calls it."""
    tool = SLOTS_TOOL | {"request": {"method": "GET", "url": model.url}}
    model.agent = lambda request: REPLY if request["messages"][-1]["role"] == "tool" else Calls("buscar_cupos")
    return make_agent(editor, integrationSkills=[tool])


@pytest.fixture
def simulate(editor, agent, work):
    def simulated(**fields):
        return work(make_evaluation(editor, agent, **{"tools": "simulated", "count": 1, "behavior": BEHAVIOR} | fields))

    return simulated


def asked_of_worlds(model):
    asked = (json.loads(r["messages"][-1]["content"]) for r in model.requests if r["model"] == "customer")
    return [material for material in asked if "call" in material]


def test_each_conversation_has_its_own_world_which_a_repeat_keeps(simulate, editor, model, work):
    evaluation = simulate(count=6)
    worlds = [result.scenario["world"] for result in evaluation.results.order_by("position")]
    assert (evaluation.health, evaluation.summary["metrics"]["exercised"], len(set(worlds))) == ("healthy", 6, 6)
    assert {material["world"] for material in asked_of_worlds(model)} == set(worlds)
    for role in ("agent", "judge"):
        assert {world in prompt for world in worlds for prompt in model.prompts(role)} == {False}
    assert {"world", "scenario_worlds", "exercised"} < evaluation.prompts.keys()

    repeat = work(call("evaluations.repeat", editor, evaluation.id, confirmCost=True))
    assert [result.scenario["world"] for result in repeat.results.order_by("position")] == worlds
    assert repeat.health == "healthy"


def test_the_time_of_a_played_tool_is_not_the_agents(simulate, model, monkeypatch):
    clock = [0]
    monkeypatch.setattr("raiz.llm.client.time", type("Clock", (), {"monotonic": lambda: clock[0]}))

    def slowly(request):
        clock[0] += 100

    model.customer = slowly
    assert simulate().results.get().latencies == [0, 0]


def test_a_resumed_conversation_finds_its_world_as_it_was(editor, agent, model, work):
    evaluation = make_evaluation(editor, agent, tools="simulated", count=1)
    booked = {"name": "buscar_cupos", "arguments": {}, "result": "ANTES"}
    said = [{"role": "contact", "text": "Hola", "id": "msg_1"}]
    said.append({"role": "agent", "text": REPLY, "id": "msg_2", "tool_calls": [booked | {"match": "simulated"}]})
    scenario = {"goal": "Mover", "facts": ["Ana"], "world": "MUNDO"}
    evaluation.results.update(scenario=scenario, progress={"transcript": said})
    assert work(evaluation).score == 100
    assert [(one["world"], one["earlierCalls"]) for one in asked_of_worlds(model)] == [("MUNDO", [booked])]


@pytest.mark.parametrize(("answers", "health"), [([True, False], "healthy"), ([True, False, False], "incomplete")])
def test_top_marks_are_incomplete_when_under_half_put_the_behaviour_to_the_test(
    simulate, model, client, viewer, answers, health
):
    top = {"relevance": {"reason": "Bien.", "evidence": [], "score": 100}}
    model.judge = [top | {"theTest": {"reason": "Había cupo.", "exercised": one}} for one in answers]
    evaluation = simulate(count=len(answers), criteria=[{"key": "relevance"}])
    assert (evaluation.score, evaluation.health, evaluation.summary["metrics"]["exercised"]) == (100, health, 1)
    assert BEHAVIOR in model.requests[-1]["messages"][0]["content"]
    idle = evaluation.results.filter(exercised=False).first()
    client.force_login(viewer.user)
    assert 'id="unexercised"' in client.get(reverse("evaluations:results", args=[evaluation.id])).text
    shown = client.get(reverse("evaluations:conversation", args=[evaluation.id, idle.id])).text
    assert "Había cupo." in shown and "/keep" not in shown


def test_a_result_is_kept_once_as_a_scenario_that_a_replay_can_play(simulate, editor, outsider, agent, api, work):
    evaluation = simulate(personalities=[{"name": "Tímida", "description": "Habla muy poco."}])
    result = evaluation.results.get()
    made, again = (api.post("/v1/raiz/eval-cases", {"resultId": result.id, "status": "kept"}) for _ in range(2))
    case = Case.objects.get()
    assert (made.status_code, again.status_code, case.expectation, case.now) == (201, 200, BEHAVIOR, evaluation.clock)
    assert result.scenario.items() < case.scenario.items() and case.scenario["personality"]["name"] == "Tímida"
    assert work(make_replay(editor, agent)).has_passed
    with pytest.raises(NotFound):
        call("evalCases.create", outsider, resultId=result.id)
    delete_conversation(editor, result.conversation_id)
    with pytest.raises(InvalidInput):
        call("evalCases.create", editor, resultId=result.id, key="otra")
    assert evaluation.results.get().exercised_reason is None


def test_a_conversation_that_had_no_world_keeps_what_its_tools_answered(editor, agent, work):
    sampled = make_agent(editor, integrationSkills=[SLOTS_TOOL | {"sampleResult": "MUESTRA"}])
    result = work(make_evaluation(editor, sampled, count=1)).results.get()
    case = call("evalCases.create", editor, resultId=result.id, checks=[{"says": "cupo"}]).row
    assert "MUESTRA" in case.scenario["world"] and case.expectation is None


def test_a_candidate_is_simulated_in_place_of_the_draft(simulate, editor, agent, model):
    call("drafts.update", editor, agent.id, instructions="BORRADOR")
    evaluation = simulate(candidate={"model": "otro"})
    assert (evaluation.model_names["agent"], evaluation.candidate) == ("otro", {"model": "otro"})
    assert model.prompts("otro") and not any("BORRADOR" in prompt for prompt in model.prompts("otro"))
    with pytest.raises(InvalidInput):
        make_evaluation(editor, agent, "live", candidate={})


def test_the_estimate_counts_the_calls_of_the_world(editor, agent):
    def calls(tools):
        body = {"agentId": agent.id, "origin": "simulated", "behavior": BEHAVIOR, "count": 5, "tools": tools}
        return call("evaluations.estimate", editor, **body).usage.calls

    assert calls("simulated") - calls("configured") == 5 * 2


def test_the_form_preselects_worlds_for_fixed_samples_and_tries_another_model(editor, agent, client):
    sampled = make_agent(editor, integrationSkills=[SLOTS_TOOL])
    client.force_login(editor.user)
    for one, tools in ((agent, "configured"), (sampled, "simulated")):
        form = client.get(reverse("panel:new", args=[one.id])).context["form"]
        assert form.values["tools"] == tools
    call("drafts.update", editor, sampled.id, instructions="BORRADOR")
    typed = {"origin": "simulated", "count": 10, "personalities": "cordial", "criteria": "relevance", "model": "otro"}
    client.post(
        reverse("panel:new", args=[sampled.id]), typed | {"name": "Prueba", "behavior": BEHAVIOR, "tools": tools}
    )
    started = Evaluation.objects.get()
    assert started.has_worlds and started.candidate == {"instructions": "BORRADOR", "model": "otro"}
