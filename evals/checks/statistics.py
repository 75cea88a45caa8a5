"""95% intervals for scores from 0 to 100, for rates, and for the difference between two runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist, fmean

Interval = tuple[float, float]

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
Z_FOR_POWER = NormalDist().inv_cdf(0.8)
# Judges repeat round scores, so a few conversations often agree exactly, and would claim certainty. Every spread
# is therefore widened as if one more conversation had been this many points away. It fades as a sample grows.
DOUBT = 50
ALL_OR_NOTHING = {0, 100}  # In a difference of such values, that conversation would be the whole 100 points away.


@dataclass(frozen=True)
class Difference:
    """After, less before."""

    value: float
    margin: float
    count: int  # Conversations on each side.
    variance: float  # Of the difference that one conversation on each side makes.

    @property
    def interval(self) -> Interval:
        return max(-100, self.value - self.margin), min(100, self.value + self.margin)

    @property
    def is_real(self) -> bool:
        return abs(self.value) > self.margin

    @property
    def count_to_settle(self) -> int:
        """Conversations on each side that would show a difference of this size four times in five."""
        needed = self.variance * ((Z + Z_FOR_POWER) / max(abs(self.value), 1)) ** 2
        return max(self.count + 1, math.ceil(needed + Z**2 / 2))


def score_interval(scores: Sequence[float]) -> Interval | None:
    if len(scores) < 2:
        return None
    centre, margin = fmean(scores), t_critical(len(scores) - 1) * math.sqrt(_variance(scores) / len(scores))
    return max(0, centre - margin), min(100, centre + margin)


def rate_interval(hits: int, count: int) -> Interval | None:
    """Wilson's interval, from 0 to 1. It stays honest when every conversation, or none, is a hit."""
    if not count:
        return None
    centre = (hits + Z**2 / 2) / (count + Z**2)
    margin = Z * math.sqrt(hits * (count - hits) / count + Z**2 / 4) / (count + Z**2)
    return max(0, centre - margin), min(1, centre + margin)


def percent_interval(values: Sequence[float]) -> Interval | None:
    """For values that are each 0 or 100."""
    rate = rate_interval(values.count(100), len(values))
    return rate and (100 * rate[0], 100 * rate[1])


def paired_difference(pairs: Sequence[tuple[float, float]]) -> Difference | None:
    changes = [after - before for before, after in pairs]
    if len(changes) < 2:
        return None
    count, variance = len(changes), _variance(changes, _doubt(*pairs))
    return Difference(fmean(changes), t_critical(count - 1) * math.sqrt(variance / count), count, variance)


def unpaired_difference(
    before: Sequence[float], after: Sequence[float], confidence: float = CONFIDENCE
) -> Difference | None:
    """Welch's interval."""
    count = min(len(before), len(after))
    if count < 2:
        return None
    variances = [_variance(side, _doubt(before, after)) for side in (before, after)]
    errors = [(variance / len(side), len(side)) for variance, side in zip(variances, (before, after), strict=True)]
    squared_error = sum(error for error, _ in errors)
    freedom = squared_error**2 / sum(error**2 / (size - 1) for error, size in errors)
    margin = t_critical(max(1, int(freedom)), confidence) * math.sqrt(squared_error)
    return Difference(fmean(after) - fmean(before), margin, count, sum(variances))


@cache
def t_critical(freedom: int, confidence: float = CONFIDENCE) -> float:
    """Student's two-sided critical value. SciPy has it too, at the cost of 100 MB in every process."""
    low, high = 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_coverage(angle, freedom) < confidence else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _t_coverage(angle: float, freedom: int) -> float:
    """P(|t| < √freedom · tan angle), by the finite series for whole degrees of freedom."""
    is_odd = freedom % 2
    term, total = math.cos(angle) if is_odd else 1.0, 0.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if is_odd else math.sin(angle) * total


def _doubt(*samples: Sequence[float]) -> float:
    return 100 if all(ALL_OR_NOTHING.issuperset(sample) for sample in samples) else DOUBT


def _variance(values: Sequence[float], doubt: float = DOUBT) -> float:
    centre = fmean(values)
    return (sum((value - centre) ** 2 for value in values) + doubt**2) / (len(values) - 1)
