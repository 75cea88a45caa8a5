import pytest

from evals.checks.scores import health
from evals.simulation.customer import closing_after
from raiz.llm.errors import Failed, Failure
from raiz.runtime.content import Node
from raiz.runtime.turn import Turn

END = Node(id="fin", type="end", label="Sin cupo", outcome="abandoned")


@pytest.mark.parametrize(
    ("score", "scored", "criteria", "expected"),
    [
        (None, 0, [], "incomplete"),
        (100, 7, [100], "incomplete"),
        (49.9, 8, [49.9], "critical"),
        (50, 10, [50], "improvable"),
        (90, 10, [100, 49], "improvable"),
        (80, 8, [50, None], "healthy"),
    ],
)
def test_health_of_ten_finished_conversations(score, scored, criteria, expected):
    assert health(score, scored, 10, criteria) == expected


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
