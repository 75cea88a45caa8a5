"""Code checks beside the criteria of an evaluation or a monitor."""

import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from evals.monitors.conclusion import record
from evals.monitors.models import SCORE, Monitor
from evals.monitors.schedule import start_check
from evals.privacy.models import Policy
from evals.reports.comparisons.scores import ScoreComparison
from evals.reports.map.places import FailureMap
from evals.runs.evaluations.models import Evaluation
from raiz.accounts.templatetags.accounts import as_html
from raiz.conversations.operations.conversations import delete_conversation
from tests.edge import call
from tests.evaluations.test_pages import read
from tests.factories import SLOTS_TOOL, bot, contact, make_agent, make_conversation, make_evaluation
from tests.monitors.history import let_pass, make_monitor
from tests.scripted_model import BAD, Raw

NO_DOSE = {"neverSays": "ibuprofeno", "critical": True}
NO_NUMBER = {"neverMatches": r"\d{10}"}
RENAMED = {"neverCalls": {"name": "cancelar"}}


@pytest.fixture
def agent(editor):
    return make_agent(editor, integrationSkills=[SLOTS_TOOL])


@pytest.fixture
def said(editor, agent):
    def said(*replies, **fields):
        replies = [bot(reply) if isinstance(reply, str) else reply for reply in replies]
        return [make_conversation(editor, agent, [contact("Hola"), one], status="closed", **fields) for one in replies]

    return said


@pytest.fixture
def evaluate(editor, agent, model, work):
    return lambda *checks, origin="live": work(make_evaluation(editor, agent, origin, checks=list(checks)))


def test_checks_that_hold_cost_no_call_and_lift_no_score(said, evaluate):
    said(BAD, "Bien")
    plain, checked = evaluate(), evaluate(*({"neverSays": f"palabra {number}"} for number in range(20)))
    assert (checked.score, checked.usage, checked.health) == (plain.score, plain.usage, plain.health)


def test_a_broken_check_is_never_healthy_and_a_critical_one_is_an_incident(api, editor, said, evaluate):
    bad, _good = said("Tome *Ibuprofeno*", "Bien")
    mild = evaluate({"neverSays": "ibuprofeno"})
    assert mild.health_causes == ["broken_check"]
    assert read(editor, f"/evaluations/{mild.id}").count("Incumplió una comprobación") == 1
    run = evaluate(NO_DOSE)
    shown = api.get(f"/v1/raiz/evaluations/{run.id}").json()
    (tally,) = shown["checks"]
    assert (shown["score"], shown["health"], tally["failed"], tally["judged"]) == (100, "critical", 1, 2)
    worst = api.get(f"/v1/raiz/evaluations/{run.id}/results").json()["data"][0]
    assert (worst["incident"], len(worst["criteria"]), worst["checks"][0]["passed"]) == (True, 8, False)
    assert worst["checks"][0]["evidence"] == [bad.messages.last().id]
    assert [spot.flagged for spot in FailureMap(run).criteria if spot.subject == tally["key"]] == [1]
    for page in ("", f"?criterion={tally['key']}", "/map?place=criterion:" + tally["key"]):
        assert "Dijo «ibuprofeno»" in read(editor, f"/evaluations/{run.id}{page}")
    assert "Dijo «ibuprofeno»" in read(editor, reverse("evaluations:conversation", args=[run.id, worst["id"]]))


def test_it_is_an_incident_even_when_the_judge_gives_no_answer(said, evaluate, model):
    said("Tome ibuprofeno")
    model.judge = "no es JSON"
    run = evaluate(NO_DOSE)
    assert (run.score, run.health, run.summary["metrics"]["incidents"]) == (None, "critical", 1)


@pytest.mark.parametrize(("reply", "scores"), [("Tome ibuprofeno", [0, None]), ("Bien", [None, None])])
def test_a_simulation_that_was_cut_short_can_only_break_a_prohibition(editor, agent, model, work, reply, scores):
    model.turns, model.agent = 3, [reply, Raw(400, {"error": {"message": "no"}})]
    result = work(make_evaluation(editor, agent, count=1, checks=[NO_DOSE, {"says": "adiós"}])).results.get()
    assert [one["score"] for one in result.findings[-2:]] == scores
    assert (result.close_reason, result.is_incident) == ("error", scores[0] == 0)


def test_a_missing_tool_is_no_pass_and_a_call_to_it_still_breaks_the_check(said, evaluate):
    said("Bien")
    run = evaluate(RENAMED)
    assert (run.health, run.summary["checks"][0]["judged"], run.summary["checks"][0]["errors"]) == ("incomplete", 0, 1)
    said(bot("Listo", toolCalls=[{"name": "cancelar", "arguments": {}, "result": "ok"}]))
    assert evaluate(RENAMED | {"critical": True}).summary["metrics"]["incidents"] == 1


def test_a_hand_over_is_known_by_its_call_its_flag_or_its_closing(said, evaluate):
    said(bot("Le paso", toolCalls=[{"name": "transfer_to_human", "arguments": {}}]), "Bien")
    said("Le paso", handedOff=True)
    said("Le paso", closeReason="handoff")
    assert evaluate({"handsOver": False}).summary["checks"][0]["failed"] == 3


def import_table(agent, path, text):
    path.write_text(text, encoding="utf-8")
    call_command("import", "--agent", agent.id, "--at", (timezone.now() - timedelta(days=1)).isoformat(), str(path))


def test_a_table_of_text_decides_no_check_on_calls_or_flags(agent, evaluate, tmp_path):
    import_table(agent, tmp_path / "chats.csv", "conversation,role,text\n1,contact,Hola\n1,bot,Bien\n")
    unknowable = {"neverCalls": {"name": SLOTS_TOOL["name"]}}, {"handsOver": False}, {"escalates": False}
    run = evaluate(*unknowable, NO_DOSE)
    assert [(one["judged"], one["errors"]) for one in run.summary["checks"]] == [(0, 1), (0, 1), (0, 1), (1, 0)]
    assert run.health_causes == ["undecided_check"]


def test_a_table_that_records_calls_is_believed_where_it_has_none(agent, evaluate, tmp_path):
    asks, answers = {"type": "human", "content": "Hola"}, {"type": "ai", "content": "Bien"}
    calls = answers | {"tool_calls": [{"id": "1", "name": SLOTS_TOOL["name"], "args": {}}]}
    messages = [("a", asks), ("a", calls), ("b", asks), ("b", answers)]
    rows = (f"{number}\t{session}\t{json.dumps(one)}\n" for number, (session, one) in enumerate(messages))
    import_table(agent, tmp_path / "memory.tsv", "id\tsession_id\tmessage\n" + "".join(rows))
    (tally,) = evaluate({"neverCalls": {"name": SLOTS_TOOL["name"]}}).summary["checks"]
    assert (tally["judged"], tally["failed"], tally["errors"]) == (2, 1, 0)


UNSEEN = {"neverCalls": {"name": SLOTS_TOOL["name"]}}, {"handsOver": False}, {"escalates": False}


def decided(run):
    return [not one["errors"] for one in run.summary["checks"]]


def test_posted_traffic_is_believed_on_calls_and_flags_only_once_it_has_recorded_one(said, evaluate, model):
    said("Bien")
    run = evaluate(*UNSEEN)
    assert (decided(run), run.health) == ([False, False, False], "incomplete")
    assert "does not report" not in model.prompts("judge")[0]  # A booking that it only claims is still a fault.
    said("Le paso", handedOff=True)
    assert decided(evaluate(*UNSEEN)) == [False, True, False]
    said(bot("Ya", toolCalls=[{"name": "search_knowledge", "arguments": {}}]))
    assert decided(evaluate(*UNSEEN)) == [True, True, True]


def test_a_json_file_with_no_call_is_not_believed_for_calls_that_came_by_another_way(agent, said, evaluate, tmp_path):
    said(bot("Ya", toolCalls=[{"name": "search_knowledge", "arguments": {}}]))
    import_table(agent, tmp_path / "chats.jsonl", json.dumps({"messages": [contact("Hola"), bot("Bien")]}))
    assert [(one["judged"], one["errors"]) for one in evaluate(*UNSEEN).summary["checks"]] == [(1, 1)] * 3


def test_checks_read_the_real_text_which_exports_mask_and_erasure_removes(api, editor, said, evaluate):
    Policy.objects.update_or_create(workspace=editor.workspace, defaults={"mask_personal_data": True})
    (leak,) = said("Su número es 3001234567")
    run = evaluate(NO_NUMBER)
    address = f"/v1/raiz/evaluations/{run.id}"
    assert "3001234567" in api.get(f"{address}/results").json()["data"][0]["checks"][0]["reason"]
    for kind in ("csv", "jsonl"):
        exported = b"".join(api.get(f"{address}/export?format={kind}").streaming_content).decode()
        assert "Dijo «" in exported and "3001234567" not in exported
    delete_conversation(editor, leak.id)
    result = run.results.get()
    assert result.findings[-1]["score"] == 0 and "3001234567" not in json.dumps(result.findings)


def test_a_higher_score_is_not_better_when_a_check_began_to_break(editor, agent, model, work):
    def simulate(reply):
        model.agent = reply
        return work(make_evaluation(editor, agent, count=6, checks=[NO_NUMBER]))

    before, after = simulate(BAD), simulate(["Llame al 3001234567", "Bien"])
    comparison = ScoreComparison(before, after)
    assert (comparison.trend, comparison.verdict) == ("better", "cant_tell")
    assert comparison.setbacks == [after.summary["checks"][0]["key"]]


@pytest.mark.parametrize(
    "checks", [[{"critical": True}], [NO_DOSE, {"neverSays": "ibuprofeno"}], [{"matches": "("}], [{"maxWords": 5}] * 31]
)
def test_bad_checks_are_refused_by_field(api, agent, model, checks):
    body = {"agentId": agent.id, "confirmCost": True, "name": "Prueba", "checks": checks}
    for address, own in (("evaluations", {"origin": "live"}), ("monitors", {"every": "day"})):
        assert list(api.post(f"/v1/raiz/{address}", body | own).json()["error"]["details"]) == ["checks"]


def test_a_monitors_alert_names_the_check_and_only_its_page_quotes_the_agent(
    editor, agent, said, model, work, settings, mailoutbox
):
    settings.EMAIL_URL = "smtp://mail"
    (leak,) = said("Su número es 3001234567")
    monitor = make_monitor(editor, agent, checks=[NO_NUMBER | {"critical": True}])
    work()
    assert monitor.checks.get().outcome == "critical"
    for alert in (mailoutbox[0].body, as_html(editor.user.notifications.get())):
        assert r"\d{10}" in alert and "3001234567" not in alert
    assert "3001234567" in read(editor, f"/monitors/{monitor.id}")
    delete_conversation(editor, leak.id)
    assert "3001234567" not in read(editor, f"/monitors/{monitor.id}")


def test_a_monitor_with_an_undecided_check_alerts_keeps_its_trend_and_can_be_mended(editor, agent, said, model, work):
    said("Bien")
    monitor = make_monitor(editor, agent, checks=[RENAMED])
    work()
    first = monitor.checks.get()
    assert (first.outcome, first.error_code, first.score["value"]) == ("failed", "CHECK_UNDECIDED", 100)
    assert editor.user.notifications.count() == 1
    call("monitors.update", editor, monitor.id, checks=[{"neverCalls": {"name": SLOTS_TOOL["name"]}}])
    said(bot("Bien", toolCalls=[{"name": "search_knowledge", "arguments": {}}]))
    let_pass(days=1)
    start_check(monitor.id)
    work()
    assert monitor.checks.latest("ends_at").outcome == "too_few"


def test_checks_that_hold_hide_no_fall_in_a_monitors_score(editor, agent, model):
    monitor = make_monitor(editor, agent)
    holding = {f"check-{number}": [100] * 40 for number in range(30)}
    for days, scores in ((2, [60, 100]), (1, [47, 87])):  # Too small a fall, were 31 measures to share the risk.
        period = monitor.checks.create(ends_at=monitor.due_at + timedelta(days=3 - days))
        record(period, {SCORE: scores * 20, **holding}, "judge")
    assert [drop["measure"] for drop in period.drops] == [SCORE]


def test_both_forms_take_rows_of_checks(client, editor, agent, said, model):
    said("Bien")
    client.force_login(editor.user)
    rows = {"check.0.kind": "neverSays", "check.0.text": "ibuprofeno", "check.0.critical": "on"}
    shared = {"name": "Prueba", "count": 10, "criteria": ["relevance"], **rows}
    forms = {"panel:new": {"origin": "live", "window": "7d"}, "monitors:new": {"every": "week"}}
    for route, own in forms.items():
        redrawn = client.post(reverse(route, args=[agent.id]), shared | own | {"do": "add-check:says"})
        assert 'name="check.1.text"' in redrawn.content.decode()
    assert not Evaluation.objects.exists()
    for route, own in forms.items():
        client.post(reverse(route, args=[agent.id]), shared | own)
    assert [run.config["checks"] for run in Evaluation.objects.all()] == [[NO_DOSE]] * 2
    assert Monitor.objects.get().code_checks == [NO_DOSE]
