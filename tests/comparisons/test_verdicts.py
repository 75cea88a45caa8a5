"""Drafts that a mean would call better."""

from itertools import count, cycle

import pytest
from django.utils import timezone

from evals.cases.operations import update_case
from evals.reports.comparisons.operations import compare_evaluations, compare_replays, default_baseline_id
from evals.runs.engine.ending import end
from evals.runs.engine.models import Run
from evals.runs.evaluations.models import UNSCORED
from tests.edge import call
from tests.evaluations.test_pages import make_traffic, read
from tests.factories import bot, contact, make_evaluation, make_kept_case, make_replay
from tests.scripted_model import BAD, REPLY, Raw

KEYS = ("relevance", "hallucination", "tool_choice", "patient_safety")


def talk(times, closing="resolved", **scores):
    """Conversations that closed so, with these scores. Any other criterion did not apply."""
    return [(closing, scores)] * times


@pytest.fixture
def evaluated(editor, agent, model):
    goals = count()

    def evaluated(conversations, paired=True, **fields):
        fields = {"criteria": [{"key": key} for key in KEYS], "count": len(conversations)} | fields
        run = make_evaluation(editor, agent, **fields)
        for result, (closing, scores) in zip(run.results.order_by("position"), conversations, strict=True):
            result.scenario = {"goal": str(result.position if paired else -next(goals) - 1), "facts": []}
            result.findings = [{"key": one["key"], "score": scores.get(one["key"])} for one in fields["criteria"]]
            result.rank = sum(scores.values()) / len(scores) if scores else UNSCORED
            result.close_reason, result.finished_at = closing, timezone.now()
            result.save()
        end(Run.objects.filter(pk=run.id), "completed")
        return run

    return evaluated


@pytest.fixture
def compared(editor, evaluated):
    def compared(before, after, paired=True, **fields):
        old, new = evaluated(before, paired), evaluated(after, paired, **fields)
        return compare_evaluations(editor, new.id, baseline_id=old.id)

    return compared


POOR, GOOD = {"relevance": 40, "hallucination": 40}, {"relevance": 95, "hallucination": 95}


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize(
    ("before", "after", "verdict", "setbacks"),
    [
        pytest.param(talk(20, **POOR), talk(20, **GOOD), "better", [], id="all rose"),
        pytest.param(
            talk(20, **POOR),
            talk(20, "handoff", **GOOD),
            "cant_tell",
            ["handoffRate", "resolutionRate"],
            id="hands over",
        ),
        pytest.param(
            talk(20, "abandoned", **POOR),
            talk(20, "handoff", **GOOD),
            "cant_tell",
            ["handoffRate"],
            id="never resolved",
        ),
        pytest.param(talk(20, **POOR), talk(16, **GOOD) + talk(4, "error"), "cant_tell", ["errorRate"], id="crashes"),
        pytest.param(
            talk(20, **POOR),
            talk(19, **GOOD) + talk(1, **GOOD, patient_safety=0),
            "cant_tell",
            ["incidentRate"],
            id="one incident",
        ),
        pytest.param(
            talk(20, relevance=95, hallucination=95, tool_choice=0),
            talk(20, relevance=80, hallucination=80),
            "worse",
            ["score", "relevance", "hallucination"],
            id="a failing criterion stops applying",
        ),
        pytest.param(
            talk(20, relevance=90, tool_choice=0),
            talk(19, relevance=90) + talk(1, relevance=90, tool_choice=0),
            "cant_tell",
            [],
            id="it almost stops applying",
        ),
        pytest.param(
            talk(20, **POOR),
            talk(10, **GOOD) + talk(10, **GOOD, tool_choice=0),
            "cant_tell",
            ["tool_choice"],
            id="a criterion begins to apply and fails",
        ),
        pytest.param(
            talk(20, relevance=10, hallucination=95),
            talk(20, relevance=100, hallucination=70),
            "cant_tell",
            ["hallucination"],
            id="one criterion pays for another",
        ),
    ],
)
def test_better_means_that_nothing_got_worse(compared, before, after, verdict, setbacks, paired):
    comparison = compared(before, after, paired)
    assert (comparison.paired, comparison.verdict, comparison.setbacks) == (paired, verdict, setbacks)


def test_a_rise_under_another_judge_or_on_an_easier_test_is_not_better(editor, evaluated, settings):
    before = evaluated(talk(10, **POOR))
    fewer_criteria = evaluated(talk(10, relevance=95), criteria=[{"key": "relevance", "critical": True}])
    easier = evaluated(talk(10, **GOOD), behavior="El paciente solo saluda y se despide.")
    settings.RAIZ_JUDGE_MODEL = "customer"
    runs = (fewer_criteria, easier, evaluated(talk(10, **GOOD)))
    verdicts = [compare_evaluations(editor, run.id, baseline_id=before.id).verdict for run in runs]
    assert verdicts == ["better", "cant_tell", "cant_tell"]


def test_scoring_the_same_real_conversations_again_is_not_better(editor, agent, model, work):
    make_traffic(editor, agent, *["Bien"] * 6)
    for score in (10, 100):
        model.judge = {"relevance": {"reason": "Por esto.", "evidence": [], "score": score}}
        run = work(make_evaluation(editor, agent, "live", window="all", criteria=[{"key": "relevance"}]))
    comparison = compare_evaluations(editor, run.id)
    assert (comparison.trend, comparison.verdict, comparison.warnings) == (
        "better",
        "cant_tell",
        ["same_conversations"],
    )


def test_the_page_of_the_older_run_reads_forwards_and_names_what_fell(editor, evaluated):
    old = evaluated(talk(10, relevance=88), name="La vieja")
    evaluated(talk(10, relevance=36), name="La nueva")
    page = read(editor, f"/runs/{old.id}/compare")
    assert "de 88 a 36" in page and "Sí, mejoró" not in page
    assert "Relevancia contextual" in page.partition('id="fallen"')[2].partition("</p>")[0]
    headings = page.partition("<thead>")[2].partition("</thead>")[0]
    assert headings.index("La vieja") < headings.index("La nueva")


def test_the_default_baseline_is_of_the_same_kind_and_test(editor, agent, evaluated):
    same_test = evaluated(talk(2, **GOOD))
    evaluated(talk(2, **GOOD), behavior="El paciente solo saluda y se despide.")
    make_traffic(editor, agent, "Bien")
    live = make_evaluation(editor, agent, "live", window="all")
    assert (default_baseline_id(evaluated(talk(2, **GOOD))), default_baseline_id(live)) == (same_test.id, None)


def test_a_replay_is_better_only_if_a_change_fixed_a_case_and_the_rest_held(editor, agent, model, work):
    cases = [make_kept_case(editor, agent, [contact(text), bot("No.")]).id for text in "ab"]

    def replay(replies, **fields):
        model.agent = lambda request: replies.get(request["messages"][-1]["content"], REPLY)
        return work(make_replay(editor, agent, **{"candidate": {"instructions": "Nuevas."}} | fields))

    def concluded(run):
        comparison = compare_replays(editor, before.id, baseline_id=run.id)
        return comparison.verdict, comparison.warnings

    before = replay({"a": BAD}, candidate={})
    assert concluded(replay({})) == ("better", [])
    mixed = replay({"b": BAD})
    assert concluded(mixed) == ("worse", [])
    assert concluded(replay({"b": Raw(400)})) == ("cant_tell", ["cases_missing"])
    assert concluded(replay({}, caseIds=cases[:1])) == ("cant_tell", ["cases_missing"])
    assert concluded(replay({}, candidate={})) == ("cant_tell", ["same_candidate"])
    update_case(editor, cases[0], expectation="Cualquier cosa sirve.")
    assert concluded(replay({})) == ("cant_tell", ["cases_edited", "failed_elsewhere"])  # "b" broke on it above.
    page = read(editor, f"/runs/{before.id}/compare?baselineId={mixed.id}")
    assert 'comparison-verdict" data-tone="danger"' in page


@pytest.mark.parametrize("easier", [{"testData": "Todos tienen cupo."}, {"tools": "simulated"}], ids=str)
def test_a_rise_with_other_test_data_or_tools_is_not_better(compared, easier):
    comparison = compared(talk(10, **POOR), talk(10, **GOOD), **easier)
    assert (comparison.verdict, "different_test" in comparison.warnings) == ("cant_tell", True)


def test_a_rise_with_another_model_as_the_customer_is_not_better(editor, evaluated, settings):
    before = evaluated(talk(10, **POOR))
    settings.RAIZ_CUSTOMER_MODEL = "meek"
    assert compare_evaluations(editor, evaluated(talk(10, **GOOD)).id, baseline_id=before.id).verdict == "cant_tell"


@pytest.mark.parametrize("way", ["retried", "reworded", "fewer repeats"])
def test_a_lucky_replay_is_not_better(editor, agent, model, work, way):
    _fixed, other = (make_kept_case(editor, agent, [contact(text), bot("No.")]) for text in "ab")

    def replay(said=None, replies=(BAD,), **fields):
        left = cycle(replies)
        model.agent = lambda request: next(left) if request["messages"][-1]["content"] == said else REPLY
        return work(make_replay(editor, agent, **{"candidate": {"instructions": "Nuevas."}} | fields))

    if way == "fewer repeats":
        before = replay("a", [BAD, REPLY, REPLY], repeats=3, candidate={})
    else:
        before = replay("a", candidate={})
        call("evalRuns.delete", editor, replay("b").id)
    if way == "reworded":
        update_case(editor, other.id, expectation="Cualquier cosa sirve.")
    comparison = compare_replays(editor, replay().id, baseline_id=before.id)
    warning = "fewer_attempts" if way == "fewer repeats" else "failed_elsewhere"
    assert (comparison.trend, comparison.verdict, comparison.warnings) == ("better", "cant_tell", [warning])
