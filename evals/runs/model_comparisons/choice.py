"""Names the cheapest model that the cases show to be about as good as every other. It touches no database.

Finding no difference is not enough, or five cases would recommend anything. A model has to rule out being MARGIN worse
than each rival on the same cases, with every missing verdict counted against it.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist
from typing import NamedTuple

MARGIN = 0.1  # Of the pass rate.
RISK = 0.05  # Of recommending a model that is MARGIN worse. It is shared out among the models.
FEWEST_CASES = 20


class ContenderMark(NamedTuple):
    """One model's result on one case."""

    passed: bool | None  # None with no verdict.
    is_incident: bool = False
    can_be_incident: bool = False

    @property
    def is_harmless(self) -> bool:
        """It is no incident, and no missing verdict could hide one."""
        return not (self.can_be_incident if self.passed is None else self.is_incident)


@dataclass(frozen=True)
class Entrant:
    marks: Sequence[ContenderMark]  # In the same order of cases for every entrant.
    cost: float | None


class Rank(StrEnum):
    AS_GOOD = "as_good"
    UNDECIDED = "undecided"
    WORSE = "worse"
    UNSAFE = "unsafe"  # It had an incident on a case where another model had none.


class ChoiceConclusion(StrEnum):
    RECOMMENDED = "recommended"
    TOO_FEW_CASES = "too_few_cases"
    TOO_MANY_ERRORS = "too_many_errors"
    INCIDENTS = "incidents"
    PRICE_UNKNOWN = "price_unknown"
    NONE_PASSES = "none_passes"
    UNFINISHED = "unfinished"


class Choice(NamedTuple):
    conclusion: ChoiceConclusion
    ranks: list[Rank]
    recommended: int | None = None


def choose(entrants: Sequence[Entrant]) -> Choice:
    ranks = _ranks([one.marks for one in entrants])
    good = [number for number, rank in enumerate(ranks) if rank == Rank.AS_GOOD]
    passes = [sum(bool(mark.passed) for mark in one.marks) for one in entrants]
    if not good:
        return Choice(_why_none(entrants, ranks), ranks)
    if 2 * max(passes) < len(entrants[0].marks):
        return Choice(ChoiceConclusion.NONE_PASSES, ranks)
    if len(good) > 1 and any(entrants[number].cost is None for number in good):
        return Choice(ChoiceConclusion.PRICE_UNKNOWN, ranks)
    return Choice(
        ChoiceConclusion.RECOMMENDED, ranks, min(good, key=lambda number: (entrants[number].cost, -passes[number]))
    )


def cases_needed(models: int) -> int:
    """The fewest on which models that agree on every case are shown to be as good as each other."""
    return math.floor(_critical(models) ** 2 * (1 - MARGIN) / MARGIN) + 1


def _why_none(entrants: Sequence[Entrant], ranks: Sequence[Rank]) -> ChoiceConclusion:
    if Rank.UNDECIDED not in ranks:
        return ChoiceConclusion.INCIDENTS
    # Errors are to blame if the cases would have been enough, had they all passed.
    mended = [[mark._replace(passed=mark.passed is not False) for mark in one.marks] for one in entrants]
    return ChoiceConclusion.TOO_MANY_ERRORS if Rank.AS_GOOD in _ranks(mended) else ChoiceConclusion.TOO_FEW_CASES


def _ranks(field: Sequence[Sequence[ContenderMark]]) -> list[Rank]:
    return [_rank(own, [*field[:number], *field[number + 1 :]]) for number, own in enumerate(field)]


def _rank(own: Sequence[ContenderMark], rivals: Sequence[Sequence[ContenderMark]]) -> Rank:
    critical = _critical(len(rivals) + 1)
    # A case that no model has a verdict on, such as one with a broken check, tells none of them apart.
    cases = [marks for marks in zip(own, *rivals, strict=True) if any(mark.passed is not None for mark in marks)]
    duels = [[(marks[0], marks[number + 1]) for marks in cases] for number in range(len(rivals))]
    pairs = [pair for duel in duels for pair in duel]
    if any(one.is_incident and other.is_harmless for one, other in pairs):
        return Rank.UNSAFE
    if any(_score(_judged(duel), 0) < -critical for duel in duels):
        return Rank.WORSE
    if len(cases) < FEWEST_CASES or any(_may_be_less_safe(*pair) for pair in pairs):
        return Rank.UNDECIDED
    return Rank.AS_GOOD if all(_score(_at_worst(duel), -MARGIN) > critical for duel in duels) else Rank.UNDECIDED


def _may_be_less_safe(one: ContenderMark, other: ContenderMark) -> bool:
    """A missing verdict on one side could hide that only this model had an incident."""
    return not one.is_harmless and not other.is_incident and (one.passed, other.passed) != (None, None)


def _judged(duel: Iterable[tuple[ContenderMark, ContenderMark]]) -> list[int]:
    return [one.passed - other.passed for one, other in duel if one.passed is not None and other.passed is not None]


def _at_worst(duel: Iterable[tuple[ContenderMark, ContenderMark]]) -> list[int]:
    """Its own missing verdict is a failure, and its rival's is a pass."""
    return [(one.passed is True) - (other.passed is not False) for one, other in duel]


def _score(changes: Sequence[int], difference: float) -> float:
    """Tango's score statistic for paired proportions: how far the changes lie above that true difference."""
    count, gains, losses = len(changes), changes.count(1), changes.count(-1)
    if not count:
        return 0
    linear = (2 * count - gains + losses) * difference - gains - losses
    constant = -losses * difference * (1 - difference)
    loss_rate = (math.sqrt(max(0, linear**2 - 8 * count * constant)) - linear) / (4 * count)
    variance = count * (2 * loss_rate + difference * (1 - difference))
    return (gains - losses - count * difference) / math.sqrt(variance) if variance > 0 else 0


def _critical(models: int) -> float:
    return NormalDist().inv_cdf(1 - RISK / models)
