"""Is a period really worse than those before it?"""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist, fmean

from evals.checks.statistics import unpaired_difference
from evals.monitors.models import ERRORS, HANDOFFS
from evals.reports.comparisons.scores import NEGLIGIBLE, Change

Samples = Mapping[str, Sequence[float]]  # By measure: each conversation's value, from 0 to 100.

# A comparison is made once, and this one every day on every measure: at 95% it would cry wolf most weeks.
FALSE_ALARMS = 0.025  # The most for each check, shared among its measures.
LOOKS_BACK = 8


def find_drops(earlier: Sequence[Samples], latest: Samples) -> list[Change]:
    confidence = 1 - 2 * FALSE_ALARMS / len(latest)  # Only one side of each interval can alarm.
    drops = []
    for key, after in latest.items():
        before = [value for samples in earlier for value in samples.get(key, ())]
        estimate = unpaired_difference(before, after, confidence)
        if estimate and abs(estimate.value) >= max(NEGLIGIBLE, _usual_swing(before, len(after), confidence)):
            change = Change(key, key, fmean(before), fmean(after), estimate, less_is_better=key in (ERRORS, HANDOFFS))
            if change.verdict == "worse":
                drops.append(change)
    return drops


def _usual_swing(before: Sequence[float], count: int, confidence: float) -> float:
    """How far a period strays by chance. Where little ever goes well, one in which nothing did looks too certain."""
    spread = math.dist(before, [fmean(before)] * len(before)) / math.sqrt(len(before))
    return NormalDist().inv_cdf((1 + confidence) / 2) * spread * math.sqrt(1 / count + 1 / len(before))
