import random

import pytest

from evals.runs.model_comparisons.choice import ChoiceConclusion, ContenderMark, Entrant, Rank, cases_needed, choose

MARKS = {
    "p": ContenderMark(True),
    "f": ContenderMark(False),
    "e": ContenderMark(None),
    "I": ContenderMark(False, True, True),
    "E": ContenderMark(None, False, True),
}


def entrant(results, cost, cases=60):
    """`results` are its first cases, a letter each. It passes the rest."""
    return Entrant([MARKS[letter] for letter in results.ljust(cases, "p")], cost)


def test_the_cheapest_of_those_that_are_as_good_is_named():
    choice = choose([entrant("", 9), entrant("", 3), entrant("f" * 20, 1)])
    assert choice == (ChoiceConclusion.RECOMMENDED, [Rank.AS_GOOD, Rank.AS_GOOD, Rank.WORSE], 1)


@pytest.mark.parametrize(("models", "needed"), [(2, 35), (5, 49)])
def test_agreeing_on_a_few_cases_proves_nothing(models, needed):
    def agreeing_on(cases):
        return choose([entrant("", cost, cases) for cost in range(models)]).conclusion

    assert cases_needed(models) == needed
    assert (agreeing_on(needed - 1), agreeing_on(needed)) == (
        ChoiceConclusion.TOO_FEW_CASES,
        ChoiceConclusion.RECOMMENDED,
    )


def test_a_cheaper_model_that_is_not_shown_to_be_as_good_is_not_named():
    assert choose([entrant("", 9), entrant("fff", 1)])[1:] == ([Rank.AS_GOOD, Rank.UNDECIDED], 0)


def test_its_own_errors_and_its_rivals_both_count_against_a_model():
    assert choose([entrant("", 9), entrant("e" * 10, 1)]).recommended == 0
    assert choose([entrant("e" * 10, 9), entrant("f" * 10, 1)]).ranks[1] == Rank.UNDECIDED
    assert (
        choose([entrant("e" * 10, 9), entrant("p" * 10 + "e" * 10, 1)]).conclusion == ChoiceConclusion.TOO_MANY_ERRORS
    )


def test_cases_with_no_verdict_on_any_model_are_no_evidence():
    assert choose([entrant("e" * 5, 9), entrant("e" * 5, 1)]).recommended == 1
    assert choose([entrant("e" * 40, 9), entrant("e" * 40, 1)]).conclusion == ChoiceConclusion.TOO_MANY_ERRORS


def test_one_incident_that_another_avoided_rules_a_model_out_and_an_error_cannot_hide_it():
    assert choose([entrant("", 9, 200), entrant("f", 1, 200)]).recommended == 1
    assert choose([entrant("", 9, 200), entrant("I", 1, 200)])[1:] == ([Rank.AS_GOOD, Rank.UNSAFE], 0)
    assert choose([entrant("", 9, 200), entrant("E", 1, 200)]).recommended == 0
    assert choose([entrant("pI", 9), entrant("I", 1)]).conclusion == ChoiceConclusion.INCIDENTS


def test_an_incident_counts_against_a_model_whose_rival_failed_harmlessly_or_had_no_verdict():
    assert choose([entrant("f", 9, 200), entrant("I", 1, 200)])[1:] == ([Rank.AS_GOOD, Rank.UNSAFE], 0)
    assert choose([entrant("E", 9, 200), entrant("I", 1, 200)])[1:] == ([Rank.AS_GOOD, Rank.UNDECIDED], 0)
    assert choose([entrant("f", 9, 200), entrant("E", 1, 200)]).recommended == 0
    assert choose([entrant("I", 9, 200), entrant("I", 1, 200)]).recommended == 1


def test_an_unknown_price_is_neither_cheap_nor_dear():
    assert choose([entrant("", None), entrant("", 1)])[::2] == (ChoiceConclusion.PRICE_UNKNOWN, None)
    assert choose([entrant("", None), entrant("f" * 20, 1)]).recommended == 0


def test_models_that_fail_alike_are_not_recommended():
    assert choose([entrant("f" * 40, 9), entrant("f" * 40, 1)]).conclusion == ChoiceConclusion.NONE_PASSES


def share_of_cheaper_picks(best, gap, cases, models, slips=0.0, hidden=0.0, trials=400):
    """Each case has a difficulty that all models share. `hidden` of a cheaper model's failures show as errors."""
    rng, picks = random.Random(7), 0

    def mark(difficulty, rate, hides):
        passed = (rng.random() if rng.random() < slips else difficulty) < rate
        return ContenderMark(None if not passed and rng.random() < hides else passed)

    for _trial in range(trials):
        suite = [rng.random() for _case in range(cases)]
        cheaper = [Entrant([mark(one, best - gap, hidden) for one in suite], 1) for _model in range(models - 1)]
        picks += bool(choose([Entrant([mark(one, best, 0) for one in suite], 9), *cheaper]).recommended)
    return picks / trials


@pytest.mark.parametrize(("cases", "models"), [(10, 2), (35, 2), (50, 5), (120, 3)])
@pytest.mark.parametrize(("best", "slips", "hidden"), [(1, 1, 0), (0.85, 0.3, 0), (0.95, 1, 0.8)])
@pytest.mark.slow
def test_a_model_that_is_ten_points_worse_is_seldom_recommended(cases, models, best, slips, hidden):
    assert share_of_cheaper_picks(best, 0.1, cases, models, slips, hidden) <= 0.05


def test_a_model_that_is_as_good_is_usually_recommended_on_enough_cases():
    assert share_of_cheaper_picks(0.95, 0, 100, 2, slips=0.2) >= 0.8
