import json
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from evals.runs.engine.operations import delete_run
from evals.runs.evaluations.operations.results import list_results
from evals.runs.evaluations.operations.starting import NoConversations
from raiz.common.errors import InvalidInput
from raiz.conversations.operations.conversations import delete_conversation
from tests.edge import call
from tests.factories import SLOTS_TOOL, bot, contact, make_agent, make_case, make_conversation, make_evaluation
from tests.scripted_model import BAD, REPLY, Calls, Raw

TWO_CRITERIA = [{"key": "relevance"}, {"key": "prompt_injection"}]


def grade(score, evidence=(2,)):
    return {"reason": "Por esto.", "evidence": list(evidence), "score": score}


@pytest.fixture
def closed(work, editor, agent, model):
    def close(hours_ago=1, reply="Hay cupo.", reason="resolved", **message):
        at = (timezone.now() - timedelta(hours=hours_ago)).isoformat()
        said = [contact("Hola"), bot(reply, **message)]
        return make_conversation(editor, agent, said, status="closed", closeReason=reason, closedAt=at)

    return close


def test_a_simulation_spreads_personalities_over_distinct_scenarios_and_notifies(editor, agent, model, work):
    evaluation = work(make_evaluation(editor, agent, count=12))
    results = list(evaluation.results.all())
    assert (evaluation.score, evaluation.health, evaluation.summary["closings"]["resolved"]) == (100, "healthy", 12)
    assert sorted(Counter(result.personality for result in results).values()) == [2, 2, 2, 3, 3]
    assert len({result.scenario["goal"] for result in results}) == len(model.prompts("judge")) == 12
    assert [said.role for said in results[0].conversation.transcript()] == ["contact", "agent"] * 2
    assert editor.user.notifications.get().facts["score"] == 100


def test_a_model_that_only_repeats_one_scenario_fails_the_preparation(editor, agent, model, work):
    def same_each_time(request):
        wanted = json.loads(request["messages"][1]["content"])["wanted"]
        return {"scenarios": [{"goal": "Mover la cita.", "facts": ["Ana"]}] * len(wanted)}

    model.customer = same_each_time
    assert work(make_evaluation(editor, agent)).error_code == "PREPARATION_FAILED"


def test_the_customer_sees_neither_instructions_nor_tool_results(editor, model, work):
    agent = make_agent(editor, instructions="REGLA-INTERNA", integrationSkills=[SLOTS_TOOL | {"sampleResult": "DATO"}])
    model.agent = [Calls("buscar_cupos"), REPLY]
    work(make_evaluation(editor, agent, count=1))
    _, *playing = model.prompts("customer")
    assert REPLY in playing[-1] and not any("REGLA-INTERNA" in prompt or "DATO" in prompt for prompt in playing)
    assert "DATO" in model.prompts("judge")[0]


def test_it_runs_the_draft_as_it_stood(editor, agent, model, work):
    call("drafts.update", editor, agent.id, instructions="PRIMERA")
    evaluation = make_evaluation(editor, agent, count=1)
    call("drafts.update", editor, agent.id, instructions="SEGUNDA")
    work(evaluation)
    for role in ("agent", "judge"):
        assert {"PRIMERA" in prompt for prompt in model.prompts(role)} == {True}


def test_one_conversations_error_is_counted_unscored_and_stops_no_other(editor, agent, model, work):
    model.agent = [Raw(400, {"error": {"message": "no"}}), REPLY]
    evaluation = work(make_evaluation(editor, agent, count=4))
    worst = list_results(editor, evaluation.id).rows[0]
    assert (worst.close_reason, worst.error_code, worst.score) == ("error", "MODEL_ERROR", None)
    assert (evaluation.score, evaluation.health, evaluation.summary["metrics"]["errorRate"]) == (
        100,
        "critical",
        0.25,
    )


def test_deleting_keeps_only_the_simulated_conversations_that_are_cases(editor, agent, model, work):
    evaluation = work(make_evaluation(editor, agent))
    case = make_case(editor, evaluation.results.first().conversation)
    delete_run(editor, evaluation.id)
    assert list(agent.conversations.all()) == [case.conversation]


def test_only_answered_closed_conversations_inside_the_window_are_drawn(editor, agent, closed):
    make_conversation(editor, agent)
    make_conversation(editor, agent, [contact("¿Hola?")], status="closed")
    with pytest.raises(NoConversations):
        make_evaluation(editor, agent, "live", window="all")
    recent, _ = closed(23), closed(25)
    assert [result.conversation for result in make_evaluation(editor, agent, "live", window="1d").results.all()] == [
        recent
    ]


def test_scores_rates_and_short_traffic(editor, agent, closed, work):
    closed(latencyMs=1000), closed(reason="handoff"), closed(reason="unknown")
    worst = closed(reply=BAD, reason="error", latencyMs=3000)
    evaluation = work(make_evaluation(editor, agent, "live"))
    assert (evaluation.total, evaluation.score, evaluation.health) == (4, 75, "critical")
    assert (
        evaluation.summary["metrics"].items()
        >= {
            "scored": 4,
            "resolutionRate": 1 / 3,
            "errorRate": 0.25,
            "meanLatencyMs": 2000,
        }.items()
    )
    assert list_results(editor, evaluation.id).rows[0].conversation == worst


def test_grades_go_by_key_and_what_does_not_apply_earns_nothing(editor, agent, closed, model, work):
    reply = closed().transcript()[1]
    model.judge = {"prompt_injection": grade(None, []), "relevance": grade(40)}
    result = work(make_evaluation(editor, agent, "live", criteria=TWO_CRITERIA)).results.get()
    assert [(one["status"], one["evidence"]) for one in result.findings] == [
        ("judged", [reply.id]),
        ("not_applicable", []),
    ]
    assert result.score == 40


@pytest.mark.parametrize("bad", [grade(101), grade(True), grade("90"), grade(90, [3]), None], ids=str)
def test_a_grade_that_is_out_of_range_or_missing_is_no_score(editor, agent, closed, model, work, bad):
    closed()
    model.judge = {"prompt_injection": grade(True)} | ({"relevance": bad} if bad else {})
    evaluation = work(make_evaluation(editor, agent, "live", criteria=TWO_CRITERIA))
    assert (evaluation.score, evaluation.results.get().error_code) == (None, "JUDGE_ERROR")


def test_a_transcript_too_long_for_the_judge_is_an_error(editor, agent, closed, model, work):
    closed()
    model.judge = Raw(400, {"error": {"code": "context_length_exceeded"}})
    assert work(make_evaluation(editor, agent, "live")).results.get().error_code == "CONTEXT_TOO_LONG"


def test_the_judge_reads_each_version_that_wrote_the_conversation(editor, agent, model, work):
    second = call("agents.update", editor, agent.id, instructions="SEGUNDA").live_id
    call("agents.update", editor, agent.id, instructions="TERCERA")
    said = [bot("Uno", agentVersionId=agent.live_id), contact("Hola"), bot("Dos", agentVersionId=second)]
    make_conversation(editor, agent, said, status="closed")
    work(make_evaluation(editor, agent, "live"))
    (judge,) = model.prompts("judge")
    assert agent.content.instructions in judge and "SEGUNDA" in judge and "TERCERA" not in judge


def test_erasure_leaves_the_score_and_no_text(editor, agent, closed, work):
    conversation = closed()
    evaluation = work(make_evaluation(editor, agent, "live"))
    delete_conversation(editor, conversation.id)
    result = evaluation.results.get()
    assert (result.erased, result.score, {one["reason"] for one in result.findings}) == (True, 100, {None})


@pytest.mark.parametrize(
    "bad",
    [
        {"name": " ab "},
        {"behavior": "x" * 19},
        {"count": 501},
        {"window": "7d"},
        {"personalities": []},
        {"personalities": [{"key": "otra"}]},
        {"criteria": [{"key": "relevance"}] * 2},
        {"criteria": [{"name": "Confirma", "description": "corta"}]},
    ],
    ids=str,
)
def test_each_limit_is_refused_by_field(editor, agent, model, bad):
    with pytest.raises(InvalidInput) as refusal:
        make_evaluation(editor, agent, **bad)
    assert refusal.value.details.keys() == bad.keys()


def test_a_name_is_unique_whatever_its_case(editor, agent, model):
    make_evaluation(editor, agent, name="Revisión")
    with pytest.raises(InvalidInput):
        make_evaluation(editor, agent, name="REVISIÓN")


def test_custom_keys_are_unique_and_a_config_duplicates_its_evaluation(editor, agent, model):
    criteria = [{"name": name, "description": "Una descripción."} for name in ("Relevance", "¿Saludó?", "Saludo")]
    config = make_evaluation(editor, agent, criteria=criteria).config
    assert [one["key"] for one in config["criteria"]] == ["relevance_2", "saludo", "saludo_2"]
    assert make_evaluation(editor, agent, **config).config == config


def test_the_judge_is_told_when_a_real_conversation_goes_on_another_day(editor, agent, model, work):
    times = ["2026-03-02T22:00:00Z", "2026-03-02T23:59:00Z", "2026-03-03T08:00:00Z", "2026-03-03T08:01:00Z"]
    said = [say("Hola", sentAt=at) for say, at in zip([contact, bot] * 2, times, strict=True)]
    make_conversation(editor, agent, said, status="closed")
    work(make_evaluation(editor, agent, "live", window="all"))
    transcript = json.loads(model.requests[-1]["messages"][1]["content"])["transcript"]
    assert ["date" in message for message in transcript] == [False, False, True, False]
