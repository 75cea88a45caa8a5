import pytest

from evals.reports.comparisons.operations import compare_evaluations, compare_replays
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations.starting import repeat_evaluation
from raiz.common.errors import InvalidInput, InvalidState
from tests.edge import call
from tests.factories import bot, contact, make_agent, make_evaluation, make_kept_case, make_replay
from tests.scripted_model import BAD, REPLY, Raw


@pytest.fixture
def baseline(editor, agent, model, work):
    model.agent = lambda request: BAD if "ROTO" in request["messages"][0]["content"] else REPLY
    return work(make_evaluation(editor, agent, name="Base", count=5))


def repeated(editor, baseline, work):
    return work(repeat_evaluation(editor, baseline.id))


def test_a_repeat_meets_the_same_customers_and_shows_what_the_draft_broke(api, editor, agent, baseline, work):
    call("drafts.update", editor, agent.id, instructions="ROTO")
    made = api.post(f"/v1/raiz/evaluations/{baseline.id}/repeat", {"confirmCost": True}).json()
    repeat = work(Evaluation.objects.get(pk=made["id"]))
    customers = [list(one.results.order_by("position").values("scenario", "personality")) for one in (baseline, repeat)]
    assert (made["name"], made["repeatOfId"], customers[1]) == ("Base (2)", baseline.id, customers[0])
    answer = api.get(f"/v1/raiz/evaluations/{repeat.id}/comparison").json()
    assert (answer["verdict"], answer["paired"]) == ("worse", True)
    assert [warning["code"] for warning in answer["warnings"]] == ["more_incidents"]
    assert (answer["overall"]["difference"], answer["changedFields"]) == (-100, ["instructions"])
    assert [pair["difference"] for pair in answer["changedMost"]] == [-100] * 5
    assert api.get(f"/v1/raiz/evaluations/{baseline.id}/comparison?baselineId={repeat.id}").json() == answer
    assert (answer["baselineId"], answer["runId"]) == (baseline.id, repeat.id)


def test_no_difference_is_cant_tell_with_the_count_that_would_settle_it(editor, baseline, work):
    comparison = compare_evaluations(editor, repeated(editor, baseline, work).id)
    assert (comparison.verdict, comparison.warnings) == ("cant_tell", ["same_content"])
    assert comparison.overall.conversations_needed > 5


def test_an_agent_cannot_look_better_by_failing_the_hard_conversations(editor, agent, model, work):
    model.agent = BAD
    before = work(make_evaluation(editor, agent, count=8))
    model.agent = [Raw(400)] * 3 + [REPLY]
    comparison = compare_evaluations(editor, repeated(editor, before, work).id)
    assert (comparison.overall.verdict, comparison.verdict) == ("better", "cant_tell")


def test_other_scenarios_are_unpaired_and_another_judge_or_criteria_are_warned_of(
    editor, agent, baseline, work, settings
):
    settings.RAIZ_JUDGE_MODEL = "customer"
    other = work(make_evaluation(editor, agent, criteria=[{"key": "relevance"}]))
    comparison = compare_evaluations(editor, other.id, baseline_id=baseline.id)
    assert (comparison.paired, [change.key for change in comparison.criteria]) == (False, ["relevance"])
    assert {"different_judge", "different_criteria"} <= set(comparison.warnings)


def test_only_ended_runs_of_one_agent_compare(editor, agent, baseline):
    with pytest.raises(InvalidState):
        compare_evaluations(editor, make_evaluation(editor, agent).id, baseline_id=baseline.id)
    with pytest.raises(InvalidInput):
        compare_evaluations(editor, make_evaluation(editor, make_agent(editor)).id, baseline_id=baseline.id)


def test_replays_compare_case_by_case(editor, agent, model, work):
    cases = {text: make_kept_case(editor, agent, [contact(text), bot("No.")]).id for text in "abcd"}

    def replay(**replies):
        model.agent = lambda request: replies.get(request["messages"][-1]["content"], REPLY)
        return work(make_replay(editor, agent))

    before, after = replay(a=BAD), replay(b=BAD, c=Raw(400))
    outcomes = {one.case_id: one.outcome for one in compare_replays(editor, after.id, baseline_id=before.id).cases}
    assert [outcomes[cases[text]] for text in "abcd"] == ["fixed", "broken", "undecided", "unchanged"]
