import json
import random

import pytest

from evals.cases.models import Case
from evals.cases.operations import sample_cases, update_case
from evals.runs.engine.operations import cancel_run, delete_run, resume_run
from evals.runs.suggestions.job import SuggestionJob
from evals.runs.suggestions.operations import estimate_suggestions, suggest_cases
from evals.runs.suggestions.subjects import MOST_PASSAGES, passages
from raiz.common.errors import InvalidInput, InvalidState
from tests.edge import call
from tests.factories import FLOW, bot, contact, make_agent, make_case, make_conversation, make_written_case
from tests.scripted_model import Raw

SLOTS = {
    "name": "buscar_cupos",
    "parameters": {"type": "object", "properties": {"sede": {"enum": ["Norte", "Sur"]}}, "required": ["sede"]},
}
RULES = "Reglas:\n- Ante una urgencia, pide llamar al 123.\n- No des descuentos."
TOOL = ["tool:buscar_cupos"]


def checks(**stated):
    lists = {kind: [] for kind in ["calls", "neverCalls", "callsInOrder", "says", "neverSays"]}
    return lists | dict.fromkeys(["handsOver", "escalates", "maxWords"]) | stated


def tool_call(name, **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


def case(said="¿Hay cita en la Norte?", role="contact", **fields):
    history = [{"role": role, "toolCalls": [], "text": said}]
    written = {"name": said, "step": None, "history": history, "toolResults": [], "expectation": "Buscar cupos."}
    return written | {"checks": checks()} | fields


def scenario(**fields):
    brief = {"goal": "Quiero mover mi cita.", "facts": ["Soy Ana"], "personality": "hurried", "world": "No hay cupo."}
    return {"name": "Mover sin cupo", **brief, "expectation": "No cancelar.", "checks": checks()} | fields


def proposing(*cases, scenarios=()):
    return {"cases": list(cases), "scenarios": list(scenarios)}


@pytest.fixture
def agent(editor):
    return make_agent(editor, instructions=RULES, flow=FLOW, integrationSkills=[SLOTS], timezone="America/Bogota")


@pytest.fixture
def sampled(editor, agent):
    said = [contact("Soy Marta Quiroga, cédula 79000111"), bot("Gracias, Marta. Tu cita es el jueves.")]
    make_conversation(editor, agent, said, contact={"name": "Marta Quiroga"})
    return sample_cases(editor, agent.id, 1).rows[0]


def test_every_rule_step_and_tool_of_the_draft_gets_a_call(api, editor, agent, model, work):
    call("drafts.update", editor, agent.id, instructions=RULES + "\n- Tutea.")
    body = {"agentId": agent.id, "confirmCost": True}
    estimate = api.post("/v1/raiz/suggestions/estimate", body).json()
    run = api.post("/v1/raiz/suggestions", body).json()
    assert api.post("/v1/raiz/suggestions", body).status_code == 409
    work()
    run = api.get(f"/v1/raiz/suggestions/{run['id']}").json()
    results = api.get(f"/v1/raiz/suggestions/{run['id']}/results").json()["data"]
    assert [one["subject"] for one in results] == ["rule:1", "rule:2", "rule:3", "node:saludo", "node:agendar", *TOOL]
    assert (run["status"], run["errors"], run["usage"]["calls"], estimate["usage"]["calls"]) == ("completed", 0, 6, 6)
    assert {key for one in results for key in one["caseIds"]} == set(Case.objects.values_list("id", flat=True))
    assert set(Case.objects.values_list("status", "model_written", "source")) == {("open", True, "written")}


def test_a_proposal_becomes_a_case_that_outlives_its_run(editor, agent, model, work):
    wanted = checks(calls=[tool_call("buscar_cupos", sede="Norte")], handsOver=False)
    result = tool_call("buscar_cupos") | {"result": '{"cupos": []}'}
    invented = tool_call("borrar") | {"result": "ok"}
    model.judge = proposing(case(step="agendar", checks=wanted, toolResults=[result, invented]), scenarios=[scenario()])
    delete_run(editor, work(suggest_cases(editor, agent.id, TOOL)).id)
    written, whole = Case.objects.get(scenario__isnull=True), Case.objects.get(history__isnull=True)
    assert written.checks == [{"calls": {"name": "buscar_cupos", "arguments": {"sede": "Norte"}}}, {"handsOver": False}]
    assert written.tool_results == [{"name": "buscar_cupos", "arguments": {}, "result": {"cupos": []}}]
    assert (written.node_id, written.tags, written.now.hour) == ("agendar", ["buscar_cupos"], 15)
    assert (whole.scenario["world"], whole.scenario["maxTurns"]) == ("No hay cupo.", 10)


def test_checks_that_cannot_pass_or_cannot_fail_are_dropped(editor, agent, model, work):
    unsound = checks(
        calls=[tool_call("reservar"), tool_call("buscar_cupos", sede="Centro"), tool_call("go_to", node="nada")],
        neverCalls=[tool_call("buscar_cupos", dia="lunes"), {"name": "buscar_cupos", "arguments": "no es JSON"}],
        callsInOrder=["buscar_cupos", "reservar"],
        says=["123", "con mucho gusto", "¡!"],
        maxWords=0,
    )
    torn = checks(calls=[tool_call("buscar_cupos", sede="Sur")], neverCalls=[tool_call("buscar_cupos")])
    model.judge = proposing(case(checks=unsound, step="nada"), case("Otra", checks=torn))
    run = work(suggest_cases(editor, agent.id, TOOL))
    assert sorted(Case.objects.values_list("checks", flat=True), key=len) == [[], [{"says": "123"}]]
    assert (run.summary["droppedChecks"], set(Case.objects.values_list("node_id", flat=True))) == (11, {None})


def test_an_invalid_case_is_dropped_alone(editor, agent, model, work):
    model.judge = proposing(case("Hola", role="agent"), case(), scenarios=[scenario(goal=" ")])
    summary = work(suggest_cases(editor, agent.id, TOOL)).summary
    assert (summary["cases"], summary["droppedCases"]) == (1, 2)


def test_an_agent_with_its_own_memory_gets_no_case_that_it_could_not_replay(editor, model, work):
    agent = make_agent(editor, endpoint={"protocol": "n8n", "url": model.url})
    longer = [*case()["history"], *case("¿Qué día?", "agent")["history"], *case("El lunes")["history"]]
    model.judge = proposing(case(checks=checks(handsOver=False)), case("Con historia", history=longer))
    summary = work(suggest_cases(editor, agent.id)).summary
    assert (summary["cases"], summary["droppedCases"], Case.objects.get().checks) == (1, 1, [])


def test_what_exists_or_was_dismissed_is_not_added_again(editor, agent, model, work):
    make_written_case(editor, agent, "hay CITA en la norte", status="dismissed", expectation="Algo.")
    model.judge = proposing(case(), case("No hay cita en la Norte?"), scenarios=[scenario()])
    summary = work(suggest_cases(editor, agent.id, ["steps", "tools"])).summary
    assert (summary["cases"], summary["duplicates"], Case.objects.count()) == (2, 7, 3)
    assert "hay CITA en la norte" in model.prompts("judge")[0]


def test_the_same_words_against_other_results_are_another_case(editor, agent, model, work):
    results = [[tool_call("buscar_cupos") | {"result": text}] for text in ("lleno", "jueves")]
    model.judge = proposing(*(case(name=one[0]["result"], toolResults=one) for one in results), scenarios=[scenario()])
    assert work(suggest_cases(editor, agent.id, TOOL, scenarios=False)).summary["cases"] == 2


def test_a_failed_run_resumes_and_a_cap_or_a_cancel_stops_one(editor, agent, model, work):
    model.judge = Raw(401, {"error": {"message": "no"}})
    run = work(suggest_cases(editor, agent.id, TOOL))
    assert run.status == "failed"
    model.judge = proposing(case())
    assert work(resume_run(editor, run.id)).summary["cases"] == 1
    capped = work(suggest_cases(editor, agent.id, max_tokens=50))
    assert (capped.error_code, capped.summary["done"]) == ("CAP_REACHED", 1)
    assert work(cancel_run(editor, suggest_cases(editor, agent.id).id)).summary["done"] == 0
    with pytest.raises(InvalidState):
        resume_run(editor, run.id)


@pytest.mark.parametrize("about", [[], ["skills"], ["replies"], ["tool:nada"]])
def test_asking_for_what_the_agent_lacks_is_refused(editor, agent, model, about):
    with pytest.raises(InvalidInput) as refusal:
        suggest_cases(editor, agent.id, about)
    assert list(refusal.value.details) == ["about"]


def test_an_expectation_is_drafted_from_masked_text_and_holds_no_personal_data(editor, agent, sampled, model, work):
    drafts = ["Saludar a Marta.", "Saludar a [name 1].", "Decir qué cita tiene."]
    model.judge = [{"expectation": text} for text in drafts]
    assert estimate_suggestions(editor, agent.id, ["replies"]).usage.calls == 1
    assert work(suggest_cases(editor, agent.id, ["replies"])).summary["expectations"] == 1
    sampled.refresh_from_db()
    assert (sampled.expectation, sampled.model_written, sampled.status) == (drafts[-1], True, "open")
    assert {word in prompt for prompt in model.prompts("judge") for word in ("Marta", "79000111")} == {False}


def test_a_draft_never_replaces_what_a_person_wrote_meanwhile(editor, agent, sampled, model, work, monkeypatch):
    load = SuggestionJob.load

    def load_then_edit(job, items):
        loaded = load(job, items)
        update_case(editor, sampled.id, expectation="Lo mío.")
        return loaded

    monkeypatch.setattr(SuggestionJob, "load", load_then_edit)
    run = work(suggest_cases(editor, agent.id, ["replies"]))
    assert (run.usage["calls"], run.summary["expectations"]) == (1, 0)
    assert Case.objects.values_list("expectation", "model_written").get() == ("Lo mío.", False)


@pytest.mark.parametrize("by_feedback", [True, False])
def test_a_persons_words_replace_a_draft_and_its_mark(editor, agent, sampled, model, work, by_feedback):
    work(suggest_cases(editor, agent.id, ["replies"]))
    if by_feedback:
        make_case(editor, sampled.conversation, expectation="Lo mío.")
    else:
        update_case(editor, sampled.id, expectation="Lo mío.")
    assert Case.objects.values_list("expectation", "model_written").get() == ("Lo mío.", False)


def test_an_erased_reply_is_never_sent(api, editor, agent, sampled, model, work):
    run = suggest_cases(editor, agent.id, ["replies"])
    assert api.delete(f"/v1/raiz/conversations/{sampled.conversation_id}").status_code == 204
    result = work(run).results.get()
    assert (result.error_code, result.erased, model.requests) == ("SOURCE_DELETED", True, [])


def test_passages_lose_no_word_of_the_instructions():
    chance = random.Random(1)
    pieces = ["Regla. ", "No hagas eso. " * 30, "Título:\n", "\n", "\n\n", "palabra ", "# Tono\n"]
    for length in range(0, 300, 7):
        text = "".join(chance.choices(pieces, k=length))
        assert " ".join(passages(text)).split() == text.split()
        assert len(passages(text)) <= MOST_PASSAGES
