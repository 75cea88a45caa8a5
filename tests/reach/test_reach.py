import pytest

from evals.cases.operations import update_case
from evals.reports.reach.operations import get_reach
from tests.edge import call
from tests.factories import FLOW, SLOTS_TOOL, bot, contact, make_agent, make_kept_case, make_replay, make_written_case
from tests.scripted_model import Calls, Raw

SEARCHES = {"calls": {"name": "buscar_cupos"}}


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW, integrationSkills=[SLOTS_TOOL])


def reached(editor, agent):
    found = get_reach(editor, agent.id)
    return {">".join(one.place[1:]) for one in (*found.nodes, *found.edges, *found.tools) if one.is_reached}


def test_only_kept_cases_count_and_a_forbidden_call_reaches_nothing(editor, agent):
    make_written_case(editor, agent, status="open", nodeId="agendar", checks=[SEARCHES])
    assert reached(editor, agent) == set()
    make_written_case(editor, agent, checks=[{"neverCalls": {"name": "buscar_cupos"}}])
    assert reached(editor, agent) == {"saludo"}


def test_an_attempt_overrules_what_a_case_states_until_it_is_reworded(api, editor, agent, model, work):
    moves = {"calls": {"name": "go_to", "arguments": {"node": "agendar"}}}
    case = make_written_case(editor, agent, checks=[moves, SEARCHES])
    assert reached(editor, agent) == {"saludo", "saludo>agendar", "agendar", "buscar_cupos"}

    refused = [Calls("buscar_cupos", {"sede": 1}), Calls("go_to", {"node": "fin"})]
    model.agent = [*refused, Calls("go_to", {"node": "persona"}), "Te paso."]
    work(make_replay(editor, agent))
    model.agent = Raw(400, {"error": {"message": "no"}})  # An attempt with no reply says nothing of the case.
    work(make_replay(editor, agent))
    assert reached(editor, agent) == {"saludo", "saludo>persona", "persona"}
    answer = api.get(f"/v1/raiz/agents/{agent.id}/reach").json()
    assert (answer["cases"], answer["replayed"], answer["unreached"]) == (1, 1, 5)
    assert [(one["to"], one["replayed"]) for one in answer["edges"]] == [("agendar", 0), ("persona", 1), ("fin", 0)]

    update_case(editor, case.id, checks=[SEARCHES])
    assert reached(editor, agent) == {"saludo", "buscar_cupos"}


def test_a_new_first_step_is_not_reached_by_an_earlier_attempt(editor, agent, model, work):
    make_written_case(editor, agent, expectation="Saludar.")
    work(make_replay(editor, agent))
    call("drafts.update", editor, agent.id, flow=FLOW | {"start": "agendar"})
    assert reached(editor, agent) == {"saludo"}


def test_a_jump_from_an_unknown_step_follows_no_connection(editor, agent, model, work):
    make_written_case(editor, agent, history=[contact("Hola"), bot("Hola"), contact("Cita")], expectation="Agendar.")
    model.agent = [Calls("go_to", {"node": "agendar"}), "¿Qué día?"]
    work(make_replay(editor, agent))
    assert reached(editor, agent) == {"agendar"}


def test_a_scenario_reaches_all_that_its_conversation_did(editor, agent, model, work):
    make_written_case(editor, agent, history=None, scenario={"goal": "Quiero cita."}, checks=[{"handsOver": False}])
    model.turns = 2
    model.agent = [Calls("go_to", {"node": "agendar"}), "¿Qué día?", Calls("go_to", {"node": "fin"}), "Listo."]
    work(make_replay(editor, agent))
    assert reached(editor, agent) == {"saludo", "saludo>agendar", "agendar", "agendar>fin", "fin"}


def test_a_stored_reply_states_its_path_only_when_it_is_the_standard(editor, agent):
    case = make_kept_case(editor, agent, [contact("Hola"), bot("Te paso", nodeId="saludo", endNodeId="persona")])
    assert reached(editor, agent) == {"saludo"}
    update_case(editor, case.id, expectation=None)
    assert reached(editor, agent) == {"saludo", "saludo>persona", "persona"}


def test_it_follows_the_draft_even_an_invalid_one(editor, agent):
    make_written_case(editor, agent, checks=[SEARCHES])
    flow = FLOW | {"edges": [{"from": "saludo", "to": "nada", "condition": "x"}]}
    call("drafts.update", editor, agent.id, flow=flow, integrationSkills=[SLOTS_TOOL | {"name": "otra"}])
    assert reached(editor, agent) == {"saludo"}
