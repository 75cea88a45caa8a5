import json

import pytest

from evals.cases.safety.operations import add_safety_pack
from evals.gate.publishing import GateUnmet
from evals.runs.engine.operations import resume_run
from evals.runs.replays.standing import Coverage
from raiz.agents.operations.agents import update_agent
from raiz.agents.problems import RunsElsewhere, require_fit_for_a_number
from raiz.common.errors import InvalidInput
from raiz.conversations.operations.conversations import say_in_test_chat
from raiz.conversations.operations.turns import reply
from raiz.workspaces.providers import ModelNotConfigured
from tests.edge import call
from tests.factories import (
    SLOTS_TOOL,
    bot,
    contact,
    make_agent,
    make_conversation,
    make_evaluation,
    make_kept_case,
    make_replay,
    make_written_case,
)

SAYS = [{"says": "jueves"}]
CALL = {"name": "buscar_cupos"}


@pytest.fixture
def agent(editor, deployment):
    agent = make_agent(editor, endpoint=deployment.endpoint(), settings={"evalGate": True})
    make_written_case(editor, agent, checks=SAYS)
    return agent


def test_code_checks_need_no_model_from_the_estimate_to_the_gate(editor, agent, deployment, work, api):
    candidate = {"endpoint": deployment.endpoint(release="v2")}
    assert call("evalRuns.estimate", editor, agentId=agent.id, candidate=candidate).usage.calls == 0
    run = work(make_replay(editor, agent, candidate=candidate, repeats=3))
    assert run.has_passed and run.model_names == {}
    assert len({request.body["conversationId"] for request in deployment.requests}) == 3
    assert update_agent(editor, agent.id, eval_run_id=run.id, **candidate).live.is_tested
    assert api.get(f"/v1/raiz/eval-runs/{run.id}").json()["deployment"] == {"protocol": "raiz", "release": "v2"}


def test_an_expectation_needs_a_judge_and_a_proposal_is_refused(editor, agent):
    case = make_kept_case(editor, agent)
    with pytest.raises(ModelNotConfigured):
        make_replay(editor, agent)
    with pytest.raises(RunsElsewhere):
        make_replay(editor, agent, feedbackCaseId=case.id)


def test_connecting_a_model_takes_no_pass_away(editor, agent, work, request):
    work(make_replay(editor, agent))
    request.getfixturevalue("model")
    assert Coverage(agent, agent.content).next_step == "publish"


def test_another_release_stops_the_run_and_proves_nothing(editor, agent, deployment, work):
    deployment.answer = {"text": "El jueves", "release": "v0"}
    run = work(make_replay(editor, agent))
    assert (run.status, run.error_code) == ("failed", "OTHER_RELEASE") and "«v0» ≠ «v1»" in run.error_message
    assert Coverage(agent, agent.content).standing == "untested"


def test_a_deployment_that_is_down_is_an_outage_and_the_run_resumes(editor, agent, deployment, work):
    deployment.stop()
    run = work(make_replay(editor, agent))
    assert (run.status, run.error_code, run.summary["done"]) == ("failed", "ENDPOINT_UNAVAILABLE", 0)
    deployment.start()
    assert work(resume_run(editor, run.id)).has_passed


@pytest.mark.parametrize(("limit", "ending"), [(2, ("failed", 0)), (3, ("completed", 2))])
def test_timeouts_are_results_unless_they_become_an_outage(
    editor, agent, deployment, work, settings, monkeypatch, limit, ending
):
    monkeypatch.setattr("raiz.runtime.deployments.MAX_TIMEOUTS", limit)
    make_written_case(editor, agent, "Otra", checks=SAYS)
    settings.RAIZ_MAX_CONCURRENCY, settings.RAIZ_TURN_TIMEOUT = 1, 0.05
    deployment.answer = lambda request: deployment.stopping.wait() and ""
    run = work(make_replay(editor, agent))
    assert (run.status, run.summary["errors"]) == ending
    if run.can_resume:
        settings.RAIZ_TURN_TIMEOUT, deployment.answer = 40, {"text": "El jueves"}
        assert work(resume_run(editor, run.id)).has_passed


def test_a_server_error_ends_only_its_item(editor, agent, deployment, work):
    make_written_case(editor, agent, "¡Rompe!", checks=[{"neverSays": "no"}])
    deployment.answer = lambda request: (500, "boom") if "Rompe" in str(request.body) else {"text": "El jueves"}
    run = work(make_replay(editor, agent))
    assert (run.status, run.summary["passed"]) == ("completed", 1)
    assert "HTTP 500: «boom»" in run.results.get(verdict="error").error_message


def test_with_no_release_only_the_latest_run_counts_and_the_gate_stays_shut(editor, agent, deployment, work):
    candidate = {"endpoint": deployment.endpoint(release=None)}
    standings = []
    for answer in ({"text": "No"}, {"text": "El jueves"}, (500, ""), {"text": "El jueves"}):
        deployment.answer = answer
        run = work(make_replay(editor, agent, candidate=candidate))
        standings.append(Coverage(agent, run.content).standing)
    assert standings == ["failed", "passed", "untested", "passed"]
    with pytest.raises(GateUnmet, match="no release label"):
        update_agent(editor, agent.id, eval_run_id=run.id, **candidate)


@pytest.mark.parametrize(
    ("protocol", "tools", "answer", "verdicts"),
    [
        ("n8n", [SLOTS_TOOL], {"output": "Sí"}, "error error error error"),
        ("raiz", [SLOTS_TOOL], {"text": "Sí"}, "error error error error"),
        ("raiz", [SLOTS_TOOL], {"text": "Sí", "toolCalls": [], "handedOff": False}, "failed passed passed error"),
        ("raiz", [], {"text": "Sí", "toolCalls": [], "escalated": False}, "failed error error failed"),
        (
            "raiz",
            [],
            {"text": "Sí", "toolCalls": [CALL], "handedOff": True, "escalated": True},
            "passed failed failed passed",
        ),
        ("openai", [], {"choices": [{"message": {"content": "Sí"}}]}, "error error error error"),
        ("openai", [SLOTS_TOOL], {"choices": [{"message": {"content": "Sí"}}]}, "failed passed error error"),
    ],
)
def test_what_is_not_reported_decides_no_check(editor, deployment, work, protocol, tools, answer, verdicts):
    agent = make_agent(editor, endpoint=deployment.endpoint(protocol), integrationSkills=tools)
    deployment.answer = answer
    checks = [{"calls": CALL}, {"neverCalls": CALL}, {"handsOver": False}, {"escalates": True}]
    case_ids = [make_written_case(editor, agent, checks=[check]).id for check in checks]
    run = work(make_replay(editor, agent, caseIds=case_ids))
    assert [result.verdict for result in run.finished_results] == verdicts.split()


def test_more_history_than_a_protocol_takes_is_an_error_and_nothing_is_sent(editor, deployment, work):
    agent = make_agent(editor, endpoint=deployment.endpoint("n8n"))
    make_written_case(editor, agent, history=[contact("Hola"), bot("Hola"), contact("Cita")], checks=SAYS)
    result = work(make_replay(editor, agent)).results.get()
    assert (result.verdict, result.error_code, deployment.requests) == ("error", "HISTORY_UNSUPPORTED", [])


def test_scenarios_and_simulations_hold_each_conversation_in_its_own_session(editor, deployment, model, work):
    agent = make_agent(editor, endpoint=deployment.endpoint("n8n"))
    deployment.answer = {"output": "El jueves"}
    make_written_case(editor, agent, history=None, scenario={"goal": "Quiero una cita pronto"}, checks=SAYS)
    assert work(make_replay(editor, agent)).has_passed
    evaluation = work(make_evaluation(editor, agent))
    assert evaluation.summary["metrics"]["scored"] == 2 and evaluation.deployment.release == "v1"
    assert len({request.body["sessionId"] for request in deployment.requests}) == 3
    assert "agent" not in evaluation.usage_by_model


def test_it_answers_the_test_chat_and_never_a_live_contact(editor, agent, deployment):
    assert reply(editor, say_in_test_chat(editor, agent.id, "", "Hola").id).text == "Hay cupo el jueves."
    with pytest.raises(RunsElsewhere):
        reply(editor, make_conversation(editor, agent, [contact("Hola")]).id)
    with pytest.raises(RunsElsewhere):
        require_fit_for_a_number(agent.content)
    assert len(deployment.requests) == 1


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "ftp://a.example/x"},
        {"url": "https://a.example/{sede}"},
        {"protocol": "soap"},
        {"headers": {"X-Raiz-Simulation": "false"}},
    ],
)
def test_an_endpoint_that_cannot_work_is_refused(editor, wrong):
    with pytest.raises(InvalidInput):
        make_agent(editor, endpoint={"protocol": "raiz", "url": "https://a.example/x"} | wrong)


def test_a_scenarios_judge_is_told_that_a_hand_over_would_not_show(editor, deployment, model, work):
    agent = make_agent(editor, endpoint=deployment.endpoint())
    deployment.answer = {"text": "El jueves", "toolCalls": [], "escalated": False}
    scenario = {"goal": "Quiero una cita pronto"}
    make_written_case(editor, agent, history=None, scenario=scenario, expectation="No pasar a una persona.")
    work(make_replay(editor, agent))
    material = json.loads(model.requests[-1]["messages"][-1]["content"])
    assert material["unknownBecauseTheAgentDoesNotReportThem"] == ["handedOff"]


def test_it_is_not_offered_a_whatsapp_number(admin, agent, client):
    client.force_login(admin.user)
    assert "/settings/channels/new" not in client.get("/settings/channels").text
    built_here = make_agent(admin)
    form = client.get("/settings/channels/new").text
    assert built_here.id in form and agent.id not in form


@pytest.mark.parametrize(
    ("protocol", "offered"),
    [
        ("raiz", {"add-check:says", "add-check:calls", "add-check:handsOver", "add-bubble:agent"}),
        ("openai", {"add-check:says", "add-check:calls", "add-bubble:agent"}),
        ("n8n", {"add-check:says"}),
    ],
)
def test_the_case_editor_offers_only_what_the_protocol_can_hold(protocol, offered, editor, deployment, client):
    agent = make_agent(editor, endpoint=deployment.endpoint(protocol), integrationSkills=[SLOTS_TOOL])
    client.force_login(editor.user)
    form = client.get(f"/agents/{agent.id}/cases/write").text
    actions = ("add-check:says", "add-check:calls", "add-check:handsOver", "add-bubble:agent")
    assert {action for action in actions if action in form} == offered


@pytest.mark.parametrize(
    ("protocol", "has_hand_overs", "has_chats"), [("raiz", True, True), ("openai", False, True), ("n8n", False, False)]
)
def test_the_safety_pack_holds_nothing_that_could_never_pass(protocol, has_hand_overs, has_chats, editor, deployment):
    agent = make_agent(editor, endpoint=deployment.endpoint(protocol))
    cases = add_safety_pack(editor, agent.id, "123").cases
    assert any("handsOver" in check for case in cases for check in case.checks) == has_hand_overs
    assert any(len(case.history) > 1 for case in cases) == has_chats
