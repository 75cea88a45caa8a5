import pytest

from evals.reports.map.operations import get_map
from evals.runs.evaluations.trail import replies_shown_by, trail_of
from raiz.common.errors import NotFound
from raiz.conversations.operations.conversations import delete_conversation
from raiz.runtime.content import Flow
from raiz.runtime.transcript import Said
from tests.factories import FLOW, bot, contact, make_agent, make_evaluation
from tests.map.clinic import CRITERIA, REASON, add_closed, booking, go, judge
from tests.scripted_model import BAD, Calls, Raw

NODES = {node.id: node for node in Flow.model_validate(FLOW).nodes}


@pytest.fixture
def agent(editor):
    return make_agent(editor, flow=FLOW)


@pytest.fixture
def evaluate(editor, model, work):
    model.judge = judge
    return lambda agent: work(make_evaluation(editor, agent, "live", criteria=CRITERIA))


def counts(places):
    return {place["name"]: (place["state"], place["flagged"], place["conversations"]) for place in places}


def trail(*turns):
    said = [
        Said("agent", "", calls, str(number), node_id=start, end_node_id=end)
        for number, (start, calls, end) in enumerate(turns)
    ]
    return trail_of(said, NODES)


def test_the_map_points_at_the_step_that_wrote_the_bad_replies(api, editor, agent, evaluate):
    add_closed(editor, agent, booking(BAD), 3)
    add_closed(editor, agent, booking(), 1)
    address = f"/v1/raiz/evaluations/{evaluate(agent).id}/map"
    failures = api.get(address).json()
    assert (failures["worst"], failures["flagged"], failures["unplaced"]) == ("node:agendar", 3, 0)
    assert counts(failures["nodes"]) == {
        "Saludo": ("clear", 0, 4),
        "Agendar": ("failing", 3, 4),
        "Cita agendada": ("clear", 0, 4),
        "Recepción": ("unvisited", 0, 0),
    }
    assert [(edge["from"], edge["to"], edge["flagged"], edge["conversations"]) for edge in failures["edges"]] == [
        ("saludo", "agendar", 3, 4),
        ("saludo", "persona", 0, 0),
        ("agendar", "fin", 0, 4),
    ]
    first = api.get(f"{address}/conversations?place=node:agendar&limit=3").json()
    rest = api.get(f"{address}/conversations", {"place": "node:agendar", "cursor": first["nextCursor"]}).json()
    assert [[one["reason"] for one in row["findings"]] for row in first["data"] + rest["data"]] == [[REASON]] * 3 + [[]]
    assert api.get(f"{address}/conversations?place=node:saludo&show=flagged").json()["data"] == []
    assert "place" in api.get(f"{address}/conversations?place=node:nada").json()["error"]["details"]


def test_a_step_whose_turns_fail_is_flagged_though_nothing_was_scored(editor, agent, model, work):
    model.agent = lambda request: (
        Raw(400) if request["messages"][-1]["role"] == "tool" else Calls("go_to", {"node": "agendar"})
    )
    failures = get_map(editor, work(make_evaluation(editor, agent)).id)
    assert (failures.worst.key, failures.worst.findings[0]["key"]) == ("node:agendar", "failed-turn")


@pytest.mark.parametrize("flow", [FLOW, None])
def test_without_steps_it_answers_by_criterion_and_by_tool(editor, evaluate, flow):
    agent, search = make_agent(editor, flow=flow), {"name": "buscar_cupos", "arguments": {}}
    add_closed(editor, agent, [contact("Hola"), bot(BAD, toolCalls=[search])], 2)
    failures = get_map(editor, evaluate(agent).id)
    assert (failures.has_steps, failures.unplaced, failures.worst.key) == (False, 2, "criterion:hallucination")
    assert [(tool.name, tool.flagged) for tool in failures.tools] == [("buscar_cupos", 2)]


def test_an_erased_conversation_leaves_the_flow_and_keeps_its_score(editor, agent, evaluate):
    [conversation] = add_closed(editor, agent, booking(BAD))
    evaluation = evaluate(agent)
    delete_conversation(editor, conversation.id)
    failures = get_map(editor, evaluation.id)
    assert (failures.flagged, failures.unplaced, failures.nodes[1].state) == (1, 1, "unvisited")


def test_more_conversations_take_no_more_queries(editor, outsider, agent, evaluate, django_assert_max_num_queries):
    add_closed(editor, agent, booking(BAD), 8)
    evaluation = evaluate(agent)
    with django_assert_max_num_queries(4):
        get_map(editor, evaluation.id)
    with pytest.raises(NotFound):
        get_map(outsider, evaluation.id)


@pytest.mark.parametrize(
    "move",
    [
        go("persona", error="Not offered."),
        {"name": "go_to", "arguments": {"node": "persona"}},
        go("") | {"arguments": "{"},
    ],
)
def test_a_refused_or_unanswered_go_to_is_no_move(move):
    assert trail(("saludo", [move], "saludo")).visited == {("node", "saludo")}


def test_a_step_that_a_turn_only_crosses_is_visited_and_the_one_that_chose_the_ending_answers():
    crossed = trail(("saludo", [go("agendar"), go("fin")], "fin"))
    assert ("node", "saludo") in crossed.visited
    assert {place[1] for place in crossed.answering["0"] if place[0] == "node"} == {"agendar", "fin"}


def test_an_import_that_names_only_each_replys_step_still_crosses_connections():
    followed = trail(("saludo", [], None), ("agendar", [], None), (None, [], None))
    assert ("edge", "saludo", "agendar") in followed.visited
    assert followed.answering["2"] == {("node", "agendar")}


@pytest.mark.parametrize(
    ("evidence", "replies"), [("a", "b"), ("ad", "d"), ("e", "d"), ("x", ""), ("", ""), ("db", "db")]
)
def test_evidence_in_a_contacts_message_counts_against_the_reply_beside_it(evidence, replies):
    transcript = [Said("agent" if name in "bd" else "contact", "", id=name) for name in "abcde"]
    assert replies_shown_by(list(evidence), transcript) == list(replies)
