import pytest

from evals.checks.material import describe_agent
from raiz.llm.calls import ModelSays, ToolSays
from raiz.runtime.content import Content
from raiz.runtime.reply import TEAM_MARK
from raiz.runtime.transcript import Said
from tests.factories import FLOW, SLOTS_TOOL
from tests.scripted_model import Calls

UNDER_WAY = [Said("contact", "Hola"), Said("agent", "¿Qué sede?"), Said("contact", "Norte")]


def exits(call):
    return next((tool.parameters["properties"]["node"]["enum"] for tool in call.tools if tool.name == "go_to"), [])


def test_the_model_is_told_the_time_in_the_agents_zone_and_last(take_turn):
    _, (call,) = take_turn("Hola", timezone="America/Bogota")
    assert call.whole_system.endswith("Friday 2025-03-14 10:00 (America/Bogota)")


def test_with_no_known_time_it_is_told_no_date(take_turn):
    _, (call,) = take_turn("Hola", now=None)
    assert "Date" not in call.whole_system


def test_history_marks_the_team_and_leaves_out_what_the_contact_never_read(take_turn):
    history = [Said("contact", "Hola"), Said("agent", "A medias", failed=True), Said("team", "Soy Ana")]
    _, (call,) = take_turn("Hola", history=history)
    assert [entry.text for entry in call.entries] == ["Hola", f"{TEAM_MARK}\nSoy Ana"]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (Calls("inventada"), "no tool inventada"),
        (Calls("buscar_cupos", {"sede": 3}), "$.sede"),
        (Calls("buscar_cupos", "{cortado"), "JSON object"),
        (Calls("buscar_cupos", '{"sede": "a\\u0000"}'), "JSON object"),
    ],
)
def test_a_bad_call_is_explained_to_the_model_which_goes_on(take_turn, call, complaint):
    turn, calls = take_turn(call, "Listo", integrationSkills=[SLOTS_TOOL])
    assert (turn.text, turn.failure) == ("Listo", None)
    assert isinstance(calls[1].entries[-1], ToolSays) and complaint in calls[1].entries[-1].text


@pytest.mark.parametrize(("rounds", "code"), [(12, None), (13, "TOOL_LOOP")])
def test_twelve_rounds_of_tools_are_allowed(take_turn, rounds, code):
    turn, _ = take_turn(*[Calls("escalate_to_team", {"reason": "x"})] * rounds, "Listo")
    assert (turn.failure and turn.failure.code, len(turn.tool_calls)) == (code, 12)


@pytest.mark.parametrize("answer", [" \n", ModelSays("Tu cita es el", is_cut_off=True)])
def test_an_empty_or_cut_off_reply_fails_the_turn(take_turn, answer):
    assert take_turn(answer)[0].failure.code == "MODEL_ERROR"


def test_a_hand_over_may_be_silent(take_turn):
    turn, _ = take_turn(Calls("transfer_to_human", {"reason": "x"}), "")
    assert (turn.handed_off, turn.failure) == (True, None)


def test_the_same_turn_goes_on_under_each_new_node(take_turn):
    turn, calls = take_turn(Calls("go_to", {"node": "agendar"}), Calls("go_to", {"node": "fin"}), "Adiós", flow=FLOW)
    assert [exits(call) for call in calls] == [["agendar", "persona"], ["fin"], []]
    assert "Busca un cupo" in calls[1].whole_system and "Pregunta qué necesita" not in calls[1].whole_system
    assert (turn.start.id, turn.ending.label) == ("saludo", "Cita agendada")


def test_a_handoff_node_hands_over(take_turn):
    assert take_turn(Calls("go_to", {"node": "persona"}), "Te comunico", flow=FLOW)[0].handed_off


def test_the_agent_cannot_jump_to_a_node_that_is_not_connected(take_turn):
    assert take_turn(Calls("go_to", {"node": "fin"}), "Hola", flow=FLOW)[0].node.id == "saludo"


@pytest.mark.parametrize("node_id", [None, "gone"])
def test_at_an_unknown_step_it_begins_at_the_start_and_may_go_to_any(take_turn, node_id):
    far = {"id": "pagar", "type": "step", "instructions": "Cobra."}
    flow = FLOW | {"nodes": [*FLOW["nodes"], far]}
    turn, (call,) = take_turn("Hola", history=UNDER_WAY, node_id=node_id, flow=flow)
    assert (turn.start.id, exits(call)) == ("saludo", ["agendar", "pagar", "persona"])


def test_a_schemas_reference_is_never_fetched(take_turn):
    tool = SLOTS_TOOL | {"parameters": {"type": "object", "$ref": "other.json"}}
    assert take_turn(Calls("buscar_cupos"), "Hola", integrationSkills=[tool])[0].failure.code == "TOOL_ERROR"


def test_the_step_just_left_guides_the_last_message_and_an_endings_hidden_text_does_not(take_turn):
    nodes = [node | {"instructions": "OCULTO"} if node["id"] == "fin" else node for node in FLOW["nodes"]]
    _, (_, last) = take_turn(Calls("go_to", {"node": "fin"}), "Adiós", flow=FLOW | {"nodes": nodes}, node_id="agendar")
    assert "Busca un cupo" in last.situation and "OCULTO" not in last.whole_system
    told_to_judges = describe_agent(Content(instructions="x", flow=FLOW | {"nodes": nodes}), {"agendar", "fin"})
    assert "Busca un cupo" in str(told_to_judges) and "OCULTO" not in str(told_to_judges)
