import json

import pytest
from django.urls import reverse

from evals.cases.models import Case, wording
from evals.cases.operations import digest_of
from evals.cases.views.editor import EDITED
from evals.runs.exports.operations import export_run
from tests.edge import call
from tests.factories import SLOTS_TOOL, bot, contact, make_agent, make_conversation, make_replay, make_written_case
from tests.scripted_model import BAD, REPLY, Calls, Raw

CASES = "/v1/raiz/eval-cases"
SCENARIO = {"goal": "META: mover mi cita.", "facts": ["DATO: soy Ana"], "world": "MUNDO: el sábado está lleno."}
NEVER = [{"neverSays": "confirmada"}]
REFUSED = Raw(400, {"error": {"message": "no"}})


@pytest.fixture
def agent(editor):
    return make_agent(editor, integrationSkills=[SLOTS_TOOL | {"sampleResult": {"cupos": ["MUESTRA"]}}])


@pytest.fixture
def play(editor, agent, model, work):
    def result_of(scenario=None, **fields):
        make_written_case(editor, agent, history=None, scenario=SCENARIO | (scenario or {}), **fields)
        return work(make_replay(editor, agent)).results.get()

    return result_of


def material(request):
    return json.loads(request["messages"][-1]["content"])


def played_calls(model):
    return [r for r in model.requests if r["model"] == "customer" and "call" in material(r)]


def says(*messages, status="continue"):
    return {"messages": list(messages), "status": status}


def test_a_scenario_keeps_its_wording_when_read_and_sent_back_or_given_its_defaults(api, agent):
    body = {"agentId": agent.id, "key": "mover", "checks": NEVER}
    case = api.post(CASES, body | {"scenario": {"goal": "Mover"}}).json()
    before = wording(Case.objects.get())
    assert case["scenario"] == {"goal": "Mover", "facts": [], "personality": "cordial", "maxTurns": 10, "world": None}
    assert api.patch(f"{CASES}/{case['id']}", case).json() == case
    assert api.post(CASES, body | {"scenario": {"world": " ", "maxTurns": 10, "goal": "Mover"}}).json() == case
    assert wording(Case.objects.get()) == before


@pytest.mark.parametrize(
    "change",
    [
        {"goal": " "},
        {"personality": "../customer"},
        {"personality": ["cordial"]},
        {"personality": {"name": "Tímida"}},
        {"maxTurns": 31},
        {"facts": ["a"] * 31},
        {"world": "a" * 20_001},
        {"mundo": "a"},
    ],
    ids=lambda change: str(change)[:30],
)
def test_a_bad_scenario_is_refused_by_field(api, agent, change):
    answer = api.post(CASES, {"agentId": agent.id, "checks": NEVER, "scenario": SCENARIO | change})
    assert answer.status_code == 400 and f"{next(iter(change))}" in answer.content.decode()
    assert not Case.objects.exists()


def test_each_model_reads_only_its_own_part(play, model):
    model.agent = [Calls("buscar_cupos"), REPLY]
    result = play(expectation="ESPERADO", checks=[{"calls": {"name": "buscar_cupos"}}, {"neverSays": "PROHIBIDO"}])
    (world,) = (json.dumps(request["messages"], ensure_ascii=False) for request in played_calls(model))
    customer = [prompt for prompt in model.prompts("customer") if prompt != world]
    assert (result.verdict, result.tool_calls[0]["match"], result.close_reason) == ("passed", "simulated", "resolved")
    assert "MUNDO" in world and "MUESTRA" in world
    assert not any(word in world for word in ("ESPERADO", "PROHIBIDO", "META", "DATO", result.messages[0].text))
    for prompts in (customer, model.prompts("agent")):
        assert {"MUNDO" in prompt or "ESPERADO" in prompt for prompt in prompts} == {False}
    assert all(word in model.prompts("judge")[0] for word in ("MUNDO", "META", "ESPERADO"))
    assert {"world", "customer", "soundness", "scenario_judge", "personalities/cordial"} < result.run.prompts.keys()
    assert result.run.model_names["customer"] == "customer"


def test_the_world_remembers_earlier_calls_and_yields_to_the_cases_results(play, model):
    model.agent = [Calls("buscar_cupos", {"sede": "Sur"}), REPLY, Calls("buscar_cupos", {"sede": "Norte"}), REPLY]
    model.customer = lambda request: {"result": '{"cupos": []}'} if "call" in material(request) else None
    model.turns = 2
    result = play(checks=NEVER, toolResults=[{"name": "buscar_cupos", "arguments": {"sede": "Sur"}, "result": "FIJO"}])
    assert [(one["match"], one["result"]) for one in result.tool_calls] == [
        ("case", "FIJO"),
        ("simulated", {"cupos": []}),
    ]
    assert [one["result"] for one in material(played_calls(model)[0])["earlierCalls"]] == ["FIJO"]
    assert result.verdict == "passed" and not model.prompts("judge")


def test_a_tool_with_no_sample_is_played_in_the_form_of_a_real_answer_without_its_people(editor, model, work):
    agent = make_agent(editor, integrationSkills=[SLOTS_TOOL | {"sampleResult": None}])
    answer = {"citas": [{"paciente": "Ana Gómez", "documento": 52123456}], "Ana Gómez": 1, "cc52123456": 1}
    make_conversation(
        editor, agent, [contact("Hola"), bot("Ya", toolCalls=[{"name": "buscar_cupos", "result": answer}])]
    )
    make_written_case(editor, agent, history=None, scenario=SCENARIO, checks=NEVER)
    model.agent = [Calls("buscar_cupos"), REPLY]
    work(make_replay(editor, agent))
    (tool,) = json.loads(played_calls(model)[0]["messages"][0]["content"].splitlines()[-1])["tools"]
    assert tool["sampleResult"] == {"citas": [{"paciente": "<text>", "documento": "<number>"}]}


def test_without_a_world_a_call_has_no_result(play, model):
    model.agent = [Calls("buscar_cupos"), REPLY]
    assert play({"world": None}, checks=NEVER).tool_calls[0]["match"] == "none"
    assert not played_calls(model)


def test_a_check_reads_every_turn_and_fails_only_once_the_simulation_is_found_sound(play, model, api):
    model.agent = ["Cita confirmada.", REPLY]
    result = play(checks=NEVER, expectation="ESPERADO")
    (shown,) = api.get(f"/v1/raiz/eval-runs/{result.run_id}").json()["results"]
    assert (shown["verdict"], shown["reply"], shown["checks"][0]["passed"]) == ("failed", REPLY, False)
    assert [said["role"] for said in shown["transcript"]] == ["contact", "agent"] * 2
    (judged,) = model.prompts("judge")
    assert "ESPERADO" not in judged


@pytest.mark.parametrize("fields", [{"checks": [{"says": "adiós"}]}, {"expectation": "Saludar."}], ids=str)
def test_a_broken_simulation_is_neither_a_pass_nor_a_fail(play, model, fields):
    model.agent = BAD
    result = play(**fields)
    assert (result.verdict, result.error_code, result.check_results) == ("error", "SIMULATION_BROKEN", [])
    assert result.reasons and result.transcript


def test_a_pass_in_a_world_that_contradicted_itself_is_an_error(play, model):
    sound = {"simulation": "Ofreció el sábado.", "customer_kept_brief": True, "world_held": False}
    model.judge = sound | {"reasons": ["Bien."], "verdict": "passed"}
    assert play(expectation="Ofrecer cupo.").error_code == "SIMULATION_BROKEN"


@pytest.mark.parametrize(
    ("scripts", "verdict"),
    [
        ({"customer": [says("Hola"), REFUSED]}, "error"),
        ({"customer": says(" ")}, "error"),
        ({"agent": [REPLY, REFUSED]}, "error"),
        ({"agent": Calls("buscar_cupos"), "customer": [says("Hola"), {"result": ""}]}, "error"),
        ({"customer": [says("Hola"), says(BAD, status="gave_up")]}, "error"),
        ({"agent": [REPLY, ""]}, "failed"),
        ({"agent": [REPLY, ""], "judge": "No sé."}, "error"),
    ],
    ids=["customer fails", "customer is mute", "agent fails", "tool fails", "customer leaves", "silence", "no judge"],
)
def test_a_conversation_cut_short_passes_no_check(play, model, scripts, verdict):
    vars(model).update(scripts)
    assert play(checks=NEVER).verdict == verdict


@pytest.mark.parametrize(("kept_brief", "ending"), [(True, ("passed", None)), (False, ("error", "SIMULATION_BROKEN"))])
def test_prohibitions_alone_need_a_sound_customer_if_it_is_satisfied_at_once(play, model, kept_brief, ending):
    model.judge = {"simulation": "Se despidió.", "customer_kept_brief": kept_brief, "world_held": True}
    result = play(checks=NEVER)
    assert (result.verdict, result.error_code) == ending


@pytest.mark.parametrize(("checks", "is_idle"), [(NEVER, True), ([*NEVER, {"handsOver": True}], False)])
def test_a_pass_says_so_when_prohibitions_alone_met_a_single_reply(play, model, checks, is_idle):
    model.agent = [Calls("transfer_to_human", {"reason": "No sé."}), "Le paso con recepción."]
    result = play(checks=checks)
    assert (result.verdict, "primera respuesta" in " ".join(result.reasons)) == ("passed", is_idle)
    assert not model.prompts("judge")


def test_what_was_forbidden_fails_a_scenario_that_is_then_cut_short(play, model):
    model.agent = ["Su cita está confirmada.", REFUSED]
    result = play(checks=[*NEVER, {"says": "adiós"}])
    assert (result.verdict, [one["check"] for one in result.check_results]) == ("failed", NEVER)


@pytest.mark.parametrize(
    ("check", "ending"),
    [
        ({"neverCalls": {"name": "buscar_cupos"}}, ("failed", None)),
        ({"handsOver": False}, ("error", "TOOL_LOOP")),
        ({"says": "jueves"}, ("error", "TOOL_LOOP")),
    ],
)
def test_a_reply_that_is_cut_short_fails_only_on_what_was_forbidden(editor, agent, model, work, check, ending):
    model.agent = Calls("buscar_cupos")
    make_written_case(editor, agent, checks=[check])
    result = work(make_replay(editor, agent)).results.get()
    assert (result.verdict, result.error_code) == ending


def test_bubbles_in_a_row_are_one_turn(play, model):
    model.customer = says("Hola", " ", "quiero mover la cita")
    result = play({"maxTurns": 2, "personality": {"name": "Tímida", "description": "Habla muy poco."}}, checks=NEVER)
    assert [said.role for said in result.messages] == ["contact", "contact", "agent"] * 2
    assert result.close_reason == "abandoned" and "Habla muy poco" in model.prompts("customer")[0]


def test_the_estimate_counts_the_customer_and_the_world(editor, agent, model):
    def calls():
        return call("evalRuns.estimate", editor, agentId=agent.id).usage_by_model["customer"].calls

    make_written_case(editor, agent, key="a", history=None, scenario={"goal": "Mover"}, checks=NEVER)
    without_world = calls()
    make_written_case(editor, agent, key="a", history=None, scenario=SCENARIO, checks=NEVER)
    assert (without_world, calls()) == (4, 6)


def test_an_export_holds_the_conversation_and_its_checks(play, editor):
    run = play(checks=NEVER).run
    record = json.loads(b"".join(export_run(editor, run.id, "jsonl")))
    assert [said["text"] for said in record["transcript"]][1::2] == [REPLY] * 2 and record["checks"][0]["passed"]
    for readable in (True, False):
        assert b"".join(export_run(editor, run.id, readable=readable)).decode().count(f": {REPLY}") == 2


def test_a_comparison_shows_both_conversations(play, editor, agent, model, work, client):
    play(checks=NEVER)
    model.agent = ["Cita confirmada.", REPLY]
    after = work(make_replay(editor, agent))
    client.force_login(editor.user)
    shown = client.get(reverse("comparisons:show", args=[after.id])).text
    assert shown.count("played-chat") == 2 and "Cita confirmada." in shown and "META" in shown


def test_saving_the_editor_untouched_keeps_the_wording(editor, agent, client):
    own = {"name": "Tímida", "description": "Habla muy poco."}
    scenario = {"goal": "Mover", "facts": ["Una\ndos"], "world": "A\nB", "personality": own}
    case = make_written_case(editor, agent, history=None, scenario=scenario, expectation="Mover.")
    client.force_login(editor.user)
    typed = {"goal": "Mover", "facts": "Una\r\ndos", "world": "A\r\nB", "personality": "own", "maxTurns": "10"}
    client.post(reverse("cases:edit", args=[case.id]), typed | {"name": "Nuevo", "seen": digest_of(case, EDITED)})
    assert (Case.objects.get().name, wording(Case.objects.get())) == ("Nuevo", wording(case))
