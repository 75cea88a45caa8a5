from xml.etree import ElementTree

import pytest

from raiz.agents.operations.agents import get_agent
from raiz.agents.operations.drafts import get_draft
from tests.edge import call
from tests.factories import bot, contact, make_kept_case
from tests.scripted_model import BAD, REPLY, Raw


@pytest.mark.parametrize(
    ("reply", "code", "outcome"),
    [(REPLY, 0, []), (BAD, 1, ["failure"]), (Raw(400, "\x1b<"), 2, ["error"]), (Raw(401), 2, ["error"])],
    ids=["passed", "failed", "not judged", "run failed"],
)
def test_replay_reports_and_publishes_only_what_passed(
    raiz, editor, agent, model, background_worker, reply, code, outcome
):
    case, model.agent = make_kept_case(editor, agent), reply
    done = raiz("replay", "--candidate", "change.json", "--junit", "report.xml", "--publish")
    (reported,) = ElementTree.parse("report.xml").iter("testcase")
    assert (done.exit_code, reported.get("name"), [child.tag for child in reported]) == (code, case.id, outcome)
    assert get_agent(editor, agent.id).version == (2 if code == 0 else 1)


def test_replay_covers_the_oldest_case_however_many_runs_that_takes(
    raiz, editor, agent, model, background_worker, monkeypatch
):
    monkeypatch.setattr("evals.suites.operations.MAX_CASES", 2)
    oldest = make_kept_case(editor, agent, [contact(BAD), bot("No.")])
    for _ in range(2):
        make_kept_case(editor, agent)
    done = raiz("replay", "--candidate", "change.json", "--junit", "report.xml", "--publish")
    reported = {test.get("name"): len(test) for test in ElementTree.parse("report.xml").iter("testcase")}
    assert (done.exit_code, agent.runs.count(), len(reported), sum(reported.values())) == (1, 2, 3, 1)
    assert reported[oldest.id] and f"FAILED {oldest.id}" in done.output
    assert get_agent(editor, agent.id).version == 1


def test_running_the_job_again_does_not_turn_a_failure_green(raiz, editor, agent, model, background_worker):
    make_kept_case(editor, agent)
    model.agent = [BAD, REPLY]
    first, second = (raiz("replay", "--candidate", "change.json", "--publish") for _ in range(2))
    assert (first.exit_code, second.exit_code, "passes still needed: 3" in second.output) == (1, 1, True)
    assert raiz("replay", "--candidate", "change.json", "--publish", "--repeats", "3").exit_code == 0


def test_a_slip_among_five_repeats_publishes_after_one_more_run(raiz, editor, agent, model, background_worker):
    make_kept_case(editor, agent)
    model.agent = [BAD, REPLY]
    assert raiz("replay", "--candidate", "change.json", "--publish", "--repeats", "5").exit_code == 0
    assert (agent.runs.count(), get_agent(editor, agent.id).live.is_tested) == (2, True)


@pytest.mark.parametrize(
    ("reply", "code", "line", "outcome"),
    [(Raw(400), 0, "ERROR", "error"), (Raw(401), 2, "ERROR", "error"), (BAD, 0, "FLAKY", "system-out")],
    ids=["not judged", "run failed", "outweighed"],
)
def test_earlier_passes_hide_nothing_that_went_wrong_this_time(
    raiz, editor, agent, model, background_worker, reply, code, line, outcome
):
    case = make_kept_case(editor, agent)
    assert raiz("replay", "--repeats", "4").output.count("this time") == 0
    model.agent = reply
    done = raiz("replay", "--junit", "report.xml")
    report = ElementTree.parse("report.xml").getroot()
    assert (done.exit_code, [child.tag for child in report.find(".//testcase")]) == (code, [outcome])
    assert report.get("errors") == str(int(outcome == "error"))
    assert f"{line} {case.id}" in done.output and "1 did not pass every attempt this time" in done.output


def test_a_timeout_cancels_every_run(raiz, editor, agent, model, monkeypatch):
    monkeypatch.setattr("evals.suites.operations.MAX_CASES", 1)
    for _ in range(2):
        make_kept_case(editor, agent)
    assert raiz("replay", "--timeout", "0").exit_code == 2
    assert list(agent.runs.values_list("status", flat=True)) == ["cancelled"] * 2


@pytest.mark.parametrize("file", ["agent.json", "agent.yaml"])
def test_a_pulled_file_pushes_back_unchanged(raiz, editor, agent, file):
    assert (raiz("pull", file).exit_code, raiz("push", file).exit_code) == (0, 0)
    assert get_draft(editor, agent.id).candidate == {}


def test_push_neither_overwrites_an_editors_draft_nor_passes_the_gate(raiz, editor, agent):
    call("drafts.update", editor, agent.id, instructions="De la recepción.")
    assert "--force" in raiz("push", "change.json").output
    assert raiz("push", "change.json", "--publish").exit_code == 1
    raiz("push", "change.json", "--force")
    assert get_draft(editor, agent.id).candidate == {"instructions": "Ofrece otra sede."}


@pytest.mark.parametrize("text", ['{"instruction": "x"}', "[]", "{"])
def test_a_doubtful_file_or_key_is_could_not_tell(raiz, tmp_path, text):
    (tmp_path / "bad.json").write_text(text)
    assert [raiz("replay", "--candidate", "bad.json").exit_code, raiz("replay", key="wrong").exit_code] == [2, 2]
