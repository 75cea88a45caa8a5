import json

import pytest
from django.apps import apps

from evals.cases.models import Case
from evals.runs.engine.operations import delete_run, resume_run
from evals.runs.improvements.models import Improvement
from evals.runs.replays.models import AttemptRecord
from evals.runs.replays.standing import Coverage
from raiz.agents.models import Agent
from raiz.agents.problems import RunsElsewhere
from raiz.conversations.operations.conversations import delete_conversation
from tests.edge import call
from tests.factories import bot, contact, make_agent, make_case, make_conversation, make_kept_case, make_written_case
from tests.improvements.conftest import (
    INSTRUCTIONS,
    PRICES,
    URGENT,
    follows_its_rules,
    is_writing,
    read_by_writer,
    start,
    writes,
)
from tests.scripted_model import BAD, Raw

RUDE = URGENT | {"new": "- En una urgencia remite al 123, y nunca saludes."}


def outcomes(run):
    return {case.name: case.outcome for case in run.finished_cases}


def results(run):
    return [one.result for one in run.rounds.all()]


def all_that_is_stored():
    return repr([list(model._base_manager.values()) for model in apps.get_models()])


def test_it_ends_with_a_candidate_and_changes_nothing(improved, api, agent, model):
    shown = api.get(f"/v1/raiz/improvements/{improved.id}").json()
    mended = INSTRUCTIONS.replace("Sé breve.", PRICES["new"]) + "\n" + URGENT["new"]
    assert (shown["status"], shown["conclusion"], shown["candidate"]) == (
        "completed",
        "improved",
        {"instructions": mended},
    )
    assert shown["edits"] == [{"number": 1, **URGENT}, {"number": 2, **PRICES}]
    assert (shown["searched"]["fixed"], shown["searched"]["passing"], sum(shown["heldBack"].values())) == (2, 1, 0)
    assert (
        shown["usage"]["calls"] == 2 * (2 + 2) + 2 + 1
    )  # Failing cases twice on each side, the other once, one writer.
    agent = Agent.objects.get()
    assert (agent.draft.candidate, agent.live.number, {case.version for case in Case.objects.all()}) == ({}, 1, {1})
    assert [run["id"] for run in api.get("/v1/raiz/improvements").json()["data"]] == [improved.id]


def test_its_failures_count_at_the_gate_and_its_passes_do_not(improved, api, editor, agent):
    candidate = improved.candidate
    delete_run(editor, improved.id)
    assert set(AttemptRecord.objects.values_list("verdict", flat=True)) == {"failed"}
    assert len(Coverage(agent, agent.content).failed) == 2
    assert len(Coverage(agent, agent.content.replacing(candidate)).untested) == 3


def test_the_gate_does_not_take_it_for_a_replay(improved, api, agent):
    refused = api.patch(f"/v1/raiz/agents/{agent.id}", improved.candidate | {"evalRunId": improved.id})
    assert refused.status_code == 409 and "unknown_run" in refused.text


def test_it_starts_from_the_draft_and_calls_no_writer_when_nothing_fails(work, editor, agent, model, case):
    case("me duele el pecho", "123")
    call("drafts.update", editor, agent.id, instructions=URGENT["new"])
    run = work(start(editor, agent))
    assert (run.conclusion, run.candidate, run.usage["calls"]) == ("nothing_to_fix", None, 1)


def test_edits_that_break_a_case_are_dropped_and_the_writer_is_told(work, editor, agent, model, case):
    case("me duele el pecho", "123"), case("hola", "Bienvenido")
    writes(model, [RUDE], [URGENT])
    run = work(start(editor, agent))
    assert (results(run), run.edits[0].new) == (["harmful", "better"], URGENT["new"])
    assert "broken" in read_by_writer(model)[1] and "Dime." in read_by_writer(model)[1]
    assert len(Coverage(agent, run.rounds.first().stored.content).failed) == 1


def test_there_is_no_candidate_when_every_fix_breaks_something(work, editor, agent, model, case):
    case("me duele el pecho", "123"), case("hola", "Bienvenido")
    writes(model, [RUDE])
    run = work(start(editor, agent))
    assert (run.conclusion, run.candidate, results(run)) == ("nothing_better", None, ["harmful", "no_edits"])


@pytest.mark.parametrize("struck", ["duele", "hola"])
def test_an_error_is_neither_a_fix_nor_proof_that_nothing_broke(work, editor, agent, model, case, struck):
    case("me duele el pecho", "123"), case("hola", "Bienvenido")
    writes(model, [URGENT])

    def agent_that_errs(request):
        is_struck = "remite" in request["messages"][0]["content"] and struck in json.dumps(request["messages"][1:])
        return Raw(400, {"error": {"code": "context_length_exceeded"}}) if is_struck else follows_its_rules(request)

    model.agent = agent_that_errs
    run = work(start(editor, agent))
    assert (run.status, run.candidate) == ("completed", None)


@pytest.mark.parametrize(
    ("replies", "conclusion", "outcome"),
    [
        (["no", "123", "123"], "nothing_to_fix", "unstable"),  # The first failure was a slip.
        (["no", "no", "123", "no"], "nothing_better", "failing"),  # The first pass was luck.
        (["no", "123", "no", "123", "123", "no"], "nothing_better", "failing"),
    ],
)
def test_luck_fixes_nothing(work, editor, agent, model, case, replies, conclusion, outcome):
    case("me duele", "123")
    model.agent = list(replies)
    writes(model, [URGENT])
    run = work(start(editor, agent))
    assert (run.conclusion, run.candidate, outcomes(run)) == (conclusion, None, {"me duele": outcome})


@pytest.mark.parametrize("greetings", [["ok", "no", "ok", "ok"], ["ok", "no", "no", "no", "ok"]])
def test_a_flaky_case_is_reported_and_not_taken_for_broken(work, editor, agent, model, case, greetings):
    case("me duele el pecho", "123"), case("hola", "ok")
    left = list(greetings)
    model.agent = lambda request: (
        left.pop(0) if "hola" in json.dumps(request["messages"][1:]) else follows_its_rules(request)
    )
    writes(model, [URGENT])
    run = work(start(editor, agent))
    assert (run.conclusion, outcomes(run)["hola"], left) == ("improved", "unstable", [])


def test_a_third_is_hidden_from_the_writer_and_reported_apart(work, editor, agent, model, case):
    for number in range(3):
        case(f"me duele, caso {number}", "123"), case(f"hola, caso {number}", "Bienvenido")
    writes(model, [URGENT])
    run = work(start(editor, agent))
    held = run.summary["held_back"]
    assert (run.conclusion, held["fixed"], held["passing"], run.summary["searched"]["fixed"]) == ("improved", 1, 1, 2)
    assert {(one.held_back, one.name in read_by_writer(model)[0]) for one in run.finished_cases} == {
        (True, False),
        (False, True),
    }


def test_a_held_back_case_that_breaks_withdraws_the_candidate_and_is_never_shown(work, editor, agent, model, case):
    case("me duele el pecho", "123")
    for number in range(4):
        case(f"buenas {number}", "Bienvenido")
    case("hola", "Bienvenido")
    writes(model, [RUDE])
    run = work(start(editor, agent))
    assert (run.conclusion, run.candidate, outcomes(run)["hola"]) == ("held_back_harmed", None, "broken")
    assert ["hola" in read for read in read_by_writer(model)] == [False]


def test_a_scenario_is_tried_like_any_case(work, editor, agent, model):
    scenario = {"goal": "Me duele el pecho, y quiero una cita."}
    call("evalCases.create", editor, agentId=agent.id, status="kept", scenario=scenario, checks=[{"says": "123"}])
    model.agent = lambda request: "Llama al 123." if "remite" in request["messages"][0]["content"] else "Hay cita."
    writes(model, [URGENT])
    assert work(start(editor, agent)).conclusion == "improved"
    assert "Hay cita." in read_by_writer(model)[0]


@pytest.mark.parametrize("answered", range(1, 13, 2))
def test_a_resumed_search_does_nothing_twice(work, editor, agent, model, case, settings, answered):
    settings.RAIZ_MAX_CONCURRENCY = 1
    case("me duele el pecho", "123"), case("hola", "Bienvenido")
    writes(model, [RUDE], [URGENT])
    writer, is_down = model.judge, lambda: len(model.requests) > answered
    model.agent = lambda request: Raw(401) if is_down() else follows_its_rules(request)
    model.judge = lambda request: Raw(401) if is_down() else writer(request)
    run = work(start(editor, agent))
    assert (run.status, run.candidate) == ("failed", None)
    model.agent, model.judge = follows_its_rules, writer
    run = work(resume_run(editor, run.id))
    assert (results(run), run.usage["calls"], AttemptRecord.objects.count()) == (["harmful", "better"], 13, 4)


def test_a_cap_stops_it_with_no_candidate(work, editor, agent, model, case):
    case("me duele el pecho", "123"), case("hola", "Bienvenido")
    writes(model, [URGENT])
    run = work(start(editor, agent, maxTokens=500))
    assert (run.error_code, run.candidate, run.usage["calls"]) == ("CAP_REACHED", None, 5)


@pytest.fixture
def patients_case(editor, agent, model):
    said = [contact("Soy Zoraida Quiñónez, cédula 1030655128, me duele por la xerostomía"), bot("Hay cita.")]
    conversation = make_conversation(editor, agent, said, contact={"name": "Zoraida Quiñónez"})
    model.agent = lambda request: (
        "Llama al 123." if "remite" in request["messages"][0]["content"] else f"Zoraida, {BAD}"
    )
    return call("evalCases.update", editor, make_case(editor, conversation).id, status="kept")


def test_the_writer_reads_no_personal_data_and_can_store_none(work, editor, agent, model, patients_case):
    leaky = URGENT | {"new": "- A Zoraida, remite al 123."}
    writes(model, [leaky], [URGENT | {"why": "Falló con la cédula 1030655128."}])
    run = work(start(editor, agent))
    first, second = read_by_writer(model)
    assert "xerostomía" in first and "Zoraida" not in first and "1030655128" not in first
    assert "It holds a name" in second
    assert [(edit.new, edit.why) for edit in run.edits] == [(URGENT["new"], "")]
    assert "A Zoraida" not in all_that_is_stored()


def test_a_writer_that_only_leaks_gives_no_candidate(work, editor, agent, model, patients_case):
    writes(model, [URGENT | {"new": "- Con el documento 1.030.655.128, remite al 123."}])
    run = work(start(editor, agent))
    assert (run.candidate, results(run), len(read_by_writer(model))) == (None, ["refused"], 2)


@pytest.mark.parametrize("when", ["while it writes", "after it ends", "after it is deleted"])
def test_erasure_reaches_all_that_it_stored(work, editor, agent, model, patients_case, when):
    edit = URGENT | {"new": "- Con xerostomía remite al 123.", "why": "Por la xerostomía."}

    def writer(request):
        if is_writing(request) and when == "while it writes":
            delete_conversation(editor, patients_case.conversation_id)
        return {"edits": [edit], "note": "Es xerostomía."} if is_writing(request) else None

    model.judge = writer
    run = work(start(editor, agent))
    if when == "after it is deleted":
        delete_run(editor, run.id)
    if when != "while it writes":
        assert "Con xerostomía" in all_that_is_stored()
        delete_conversation(editor, patients_case.conversation_id)
    assert [word for word in ("xerostom", "Zoraida") if word in all_that_is_stored()] == []
    left = [(one.conclusion, one.candidate) for one in Improvement.objects.all()]
    assert left == ([] if when == "after it is deleted" else [("erased", None)])


def test_erasure_clears_no_failure_of_a_content_that_it_tried(work, editor, agent, model, patients_case, case):
    greeting = case("hola", "Bienvenido")
    model.agent = lambda request: (
        "Dime." if "nunca saludes" in request["messages"][0]["content"] else f"Bienvenido {BAD}"
    )
    writes(model, [RUDE], [])
    tried = work(start(editor, agent)).rounds.first().stored.content
    delete_conversation(editor, patients_case.conversation_id)
    assert "nunca saludes" not in all_that_is_stored()
    assert Coverage(agent, tried).failed_case_ids == [greeting.id]


def test_erasure_leaves_what_the_team_applied(work, editor, agent, model, patients_case):
    writes(model, [URGENT])
    run = work(start(editor, agent))
    call("agents.update", editor, agent.id, **run.candidate, overrideReason="No puede esperar más.")
    delete_conversation(editor, patients_case.conversation_id)
    assert URGENT["new"] in Agent.objects.get().content.instructions


def test_a_chats_own_reply_can_be_the_standard(work, editor, agent, model):
    Case.objects.filter(pk=make_kept_case(editor, agent).id).update(expectation=None)
    model.agent = BAD
    writes(model, [])
    assert results(work(start(editor, agent))) == ["no_edits"]
    assert "No quedan cupos." in read_by_writer(model)[0]


def test_it_refuses_what_it_cannot_do(api, editor, agent, model):
    body = {"agentId": agent.id, "confirmCost": True}
    assert "EVAL_CASES_UNAVAILABLE" in api.post("/v1/raiz/improvements", body).text
    assert api.post("/v1/raiz/improvements", {"agentId": agent.id}).status_code == 400
    elsewhere = make_agent(editor, endpoint={"protocol": "raiz", "url": "https://agente.example/turn"})
    make_written_case(editor, elsewhere, checks=[{"says": "cita"}])
    with pytest.raises(RunsElsewhere):
        start(editor, elsewhere)


def test_the_estimate_is_near_what_a_run_takes(improved, api, agent):
    estimate = api.post("/v1/raiz/improvements/estimate", {"agentId": agent.id}).json()
    assert (estimate["items"], estimate["usage"]["calls"]) == (3, improved.usage["calls"])
