import pytest
from django.utils import translation

from evals.checks.scores import Figures, rounded_down
from evals.runs.evaluations.templatetags.scores import percent, points, signed
from evals.simulation.conversation import closing_after
from raiz.llm.errors import Failed, Failure
from raiz.runtime.content import Node
from raiz.runtime.turn import Turn

END = Node(id="fin", type="end", label="Sin cupo", outcome="abandoned")


@pytest.mark.parametrize(
    ("figures", "health", "cause"),
    [
        ({"incidents": 1}, "critical", "incidents"),
        ({"incidents": 1, "scored": 1}, "critical", "incidents"),
        ({"error_rate": 0.25, "scored": 7}, "critical", "many_errors"),
        ({"score": None, "scored": 0}, "incomplete", "few_scored"),
        ({"score": 10, "scored": 7}, "incomplete", "few_scored"),
        ({"exercised_share": 0.49}, "incomplete", "few_exercised"),
        ({"score": 49.99}, "critical", "very_low_score"),
        ({"score": 50}, "improvable", "low_score"),
        ({"score": 79.99}, "improvable", "low_score"),
        ({"criteria": {"relevance": 49}}, "improvable", "failing_criterion"),
        ({"criteria": {"need_met": 79}}, "improvable", "needs_unmet"),
        ({"error_rate": 0.051}, "improvable", "some_errors"),
        ({"score": 80, "scored": 8, "error_rate": 0.05, "exercised_share": 0.5}, "healthy", None),
        ({"criteria": {"relevance": 50, "need_met": 80, "tool_choice": None}}, "healthy", None),
    ],
    ids=str,
)
def test_the_first_rule_that_holds_gives_the_health_of_ten_conversations(figures, health, cause):
    given = Figures(**{"total": 10, "scored": 10, "score": 90, "criteria": {}} | figures)
    assert (given.health, next(iter(given.causes), None)) == (health, cause)


def test_no_figure_is_rounded_across_a_threshold():
    with translation.override("en"):
        assert [points(score) for score in (79.75, 79.4, 80.4, 49.99, 99.6)] == ["79.7", "79", "80", "49.9", "99.6"]
        assert [percent(rate)[:-2] for rate in (0, 0.001, 0.05, 0.0504, 0.249)] == ["0", "0.1", "5", "5.1", "24.9"]
        assert [signed(change) for change in (0, 0.2, -0.2, 12.4)] == ["0", "+0.2", "−0.2", "+12"]
        for score in (step / 200 for step in range(20_001)):
            for shown in (float(points(score)), rounded_down(score)):
                assert all((shown < line) == (score < line) for line in (25, 50, 70, 80, 100))
    assert rounded_down(80 - 1e-12) == 80


@pytest.mark.parametrize(
    ("turn", "status", "turns", "expected"),
    [
        (Turn(failure=Failed(Failure.TIMEOUT), handed_off=True), "satisfied", 1, ("error", None)),
        (Turn(handed_off=True), "satisfied", 1, ("handoff", None)),
        (Turn(node=END), "satisfied", 1, ("resolved", "Sin cupo")),
        (Turn(), "gave_up", 1, ("abandoned", None)),
        (Turn(node=END), "continue", 1, ("abandoned", "Sin cupo")),
        (Turn(), "continue", 10, ("abandoned", None)),
        (Turn(), "continue", 9, None),
    ],
)
def test_the_first_closing_rule_that_holds_wins(turn, status, turns, expected):
    assert closing_after(turn, status, turns) == expected
