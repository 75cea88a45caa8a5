import random

import pytest

from evals.checks.statistics import paired_difference, rate_interval, score_interval, t_critical, unpaired_difference

TRIALS = 2000
SAMPLING_ERROR = (0.05 * 0.95 / TRIALS) ** 0.5
JUDGES = {
    "smooth": lambda rng, ease: min(100, max(0, rng.gauss(60 + 30 * ease, 15))),
    "round scores": lambda rng, ease: rng.choices([100, 75, 50, 0], [3 + 6 * ease, 2, 1, 0.5])[0],
    "pass or fail": lambda rng, ease: 100 * (rng.random() < 0.3 + 0.4 * ease),
}


def called_different(judge, count, *, paired, worse_by=0):
    """The share of trials in which two agents are told apart."""
    rng, called = random.Random(count), 0
    for _ in range(TRIALS):
        ease = [rng.random() for _ in range(count)]
        before = [judge(rng, one) for one in ease]
        after = [max(0, judge(rng, one if paired else rng.random()) - worse_by) for one in ease]
        difference = (
            paired_difference(list(zip(before, after, strict=True))) if paired else unpaired_difference(before, after)
        )
        called += difference.is_real
    return called / TRIALS


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("count", [3, 10, 50])
@pytest.mark.parametrize("judge", JUDGES)
@pytest.mark.slow
def test_two_equal_agents_are_called_different_at_most_about_one_time_in_twenty(judge, count, paired):
    assert called_different(JUDGES[judge], count, paired=paired) <= 0.05 + 3 * SAMPLING_ERROR


def test_a_real_drop_of_ten_points_is_usually_found_with_fifty_conversations():
    assert called_different(JUDGES["smooth"], 50, paired=True, worse_by=10) > 0.8


@pytest.mark.slow
def test_the_count_that_would_settle_it_usually_does():
    seen = paired_difference([(75, 75 - 5 + noise) for noise in (-20, 20)] * 15)  # The spread of the smooth judge.
    assert not seen.is_real
    assert called_different(JUDGES["smooth"], seen.count_to_settle, paired=True, worse_by=abs(seen.value)) > 0.7


@pytest.mark.parametrize(("freedom", "expected"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (999, 1.962)])
def test_critical_values_match_the_tables(freedom, expected):
    assert t_critical(freedom) == pytest.approx(expected, abs=0.001)


def test_a_score_interval_holds_the_true_mean_nineteen_times_in_twenty():
    rng = random.Random(0)
    intervals = [score_interval([rng.uniform(20, 100) for _ in range(20)]) for _ in range(TRIALS)]
    assert 0.94 <= sum(low <= 60 <= high for low, high in intervals) / TRIALS <= 0.99


def test_agreement_among_a_few_is_not_certainty():
    assert score_interval([100, 100, 100])[0] < 50 and score_interval([100]) is None
    assert rate_interval(10, 10) == pytest.approx((0.7225, 1), abs=0.0001)


def test_a_few_passes_that_turn_into_failures_are_not_yet_a_real_difference():
    assert [paired_difference([(100, 0)] * count).is_real for count in (3, 6)] == [False, True]
