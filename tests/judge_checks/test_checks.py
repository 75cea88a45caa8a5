import json

import pytest

from evals.cases.operations import update_case
from evals.gate.publishing import refusal
from evals.runs.engine.operations import cancel_run
from evals.runs.judge_checks.operations.checks import get_judge_check, start_judge_check
from evals.runs.replays.standing import Coverage
from raiz.common.errors import Forbidden, NotFound
from raiz.conversations.operations.conversations import delete_conversation
from tests.factories import EXPECTATION, bot, contact, make_case, make_conversation, make_kept_case

CHECKS = "/v1/raiz/judge-checks"


def judge_by_the_reply(request):
    """Each reply of these tests says what the judge will make of it."""
    verdict = json.loads(request["messages"][-1]["content"])["newReply"]["text"]
    return (
        "no es JSON"
        if verdict == "unreadable"
        else {"quote": "Sus palabras", "reasons": ["Un motivo."], "verdict": verdict}
    )


def make_check(actor, agent):
    return start_judge_check(actor, agent.id)


def case_with(editor, agent, original, preferred=None, **changes):
    return make_kept_case(editor, agent, [contact("¿Hay cita?"), bot(original)], preferredResponse=preferred, **changes)


def test_it_points_to_the_cases_that_the_judge_gets_wrong(api, editor, agent, model, work):
    model.judge = judge_by_the_reply
    good = {"expectation": None, "feedbackKind": None}
    outcomes = {
        case_with(editor, agent, "failed", "passed").id: "as_expected",
        case_with(editor, agent, "failed").id: "as_expected",
        case_with(editor, agent, "passed", **good).id: "as_expected",
        case_with(editor, agent, "failed", **good).id: "good_reply_failed",
        case_with(editor, agent, "passed", "passed").id: "original_passed",
        case_with(editor, agent, "failed", "failed").id: "preferred_failed",
        case_with(editor, agent, "passed", "failed").id: "reversed",
        case_with(editor, agent, "failed", "unreadable").id: "not_judged",
        case_with(editor, agent, "unreadable", "failed").id: "preferred_failed",
    }
    make_case(editor, make_conversation(editor, agent))
    created = api.post(CHECKS, {"agentId": agent.id, "confirmCost": True})
    work()
    check = api.get(f"{CHECKS}/{created.json()['id']}").json()
    assert {result["caseId"]: result["outcome"] for result in check["results"]} == outcomes
    assert [check[name] for name in ("status", "asExpected", "toReview", "notJudged")] == ["completed", 3, 5, 1]
    assert check["rateInterval"][0] < check["rate"] == 3 / 8 < check["rateInterval"][1]
    assert check["results"][0]["original"] == {"expected": "failed", "verdict": "passed", "reasons": ["Un motivo."]}
    assert [one["errorCode"] for one in check["results"] if one["outcome"] == "not_judged"] == ["JUDGE_ERROR"]
    assert model.prompts("agent") == []
    assert [one["id"] for one in api.get(CHECKS, {"agentId": agent.id}).json()["data"]] == [check["id"]]
    assert api.delete(f"{CHECKS}/{check['id']}").status_code == 204


def test_the_preferred_response_is_judged_by_the_expectation_alone(editor, agent, model, work):
    slots = {"name": "buscar_cupos", "arguments": {"sede": "Sur"}, "result": ["jueves"]}
    case_with(editor, agent, "No hay.", "Hay en la Sur.", toolResults=[slots])
    work(make_check(editor, agent))
    original, preferred = (json.loads(request["messages"][-1]["content"]) for request in model.requests)
    assert original["expected"] == {"expectation": EXPECTATION, "preferredResponse": "Hay en la Sur."}
    assert preferred["expected"] == {"expectation": EXPECTATION}
    assert preferred["newReply"] == {"text": "Hay en la Sur.", "toolCalls": [slots | {"match": "case"}]}


def test_a_perfect_check_opens_no_gate_and_is_no_replay(api, editor, agent, model, work):
    model.judge = judge_by_the_reply
    case_with(editor, agent, "failed", "passed")
    check = work(make_check(editor, agent))
    assert (check.status, check.summary["passed"]) == ("completed", check.total)
    assert refusal(Coverage(agent, agent.content), check.id).details["reason"] == "unknown_run"
    assert api.get("/v1/raiz/eval-runs").json()["data"] == []


def test_erasure_wipes_finished_and_pending_results(api, editor, agent, model, work):
    model.judge = judge_by_the_reply
    case = case_with(editor, agent, "failed", "passed")
    finished, pending = work(make_check(editor, agent)), make_check(editor, agent)
    assert "Un motivo" in str(list(finished.results.values()))
    delete_conversation(editor, case.conversation_id)
    work()
    (kept,), (lost,) = (api.get(f"{CHECKS}/{check.id}").json()["results"] for check in (finished, pending))
    assert (kept["outcome"], kept["erased"], kept["expectation"]) == ("as_expected", True, None)
    assert (kept["preferredResponse"], kept["original"]["reasons"], kept["preferred"]["reasons"]) == (None, [], [])
    assert "Un motivo" not in str(list(finished.results.values()))
    assert (lost["outcome"], lost["errorCode"], lost["expectation"]) == ("not_judged", "SOURCE_DELETED", None)


def test_the_judge_reads_masked_text(admin, agent, model, work):
    messages = [contact("Soy Ana Gómez, cédula 52123456"), bot("No, señora Gómez.")]
    case = make_case(admin, make_conversation(admin, agent, messages, contact={"name": "Ana Gómez"}))
    update_case(admin, case.id, status="kept", preferred_response="Sí, señora Gómez.")
    work(make_check(admin, agent))
    assert ["[name" in one and "Gómez" not in one and "52123456" not in one for one in model.prompts("judge")] == [
        True
    ] * 2


def test_who_may_and_what_it_needs(api, editor, viewer, outsider, agent, model):
    body = {"agentId": agent.id, "confirmCost": True}
    assert api.post(CHECKS, body).json()["error"]["code"] == "EVAL_CASES_UNAVAILABLE"
    make_kept_case(editor, agent)
    assert api.post(CHECKS, body | {"caseIds": ["evc_0"]}).json()["error"]["details"] == {"caseIds": ["evc_0"]}
    with pytest.raises(Forbidden):
        make_check(viewer, agent)
    check = make_check(editor, agent)
    with pytest.raises(NotFound):
        get_judge_check(outsider, check.id)
    assert api.delete(f"{CHECKS}/{check.id}").status_code == 409
    assert cancel_run(editor, check.id).status == "cancelled"
