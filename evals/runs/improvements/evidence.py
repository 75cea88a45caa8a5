"""What a few attempts at a case allow one to say, and which cases are held back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from evals.runs.replays.models import Verdict
from raiz.common.json import Json
from raiz.common.text import plain

MOST_ATTEMPTS = 4  # Of one case on one content, errors included.
LEAST_TO_HOLD_BACK = 6
ALIKE = 0.4  # The share of their words that two cases have in common, for one to stand for the other.


class CaseOutcome(StrEnum):
    """Of one case, in the order that the page lists them."""

    BROKEN = "broken"
    FIXED = "fixed"
    FAILING = "failing"
    UNSTABLE = "unstable"  # It passes only sometimes, so a change in its verdict may be luck.
    UNKNOWN = "unknown"  # Errors left too few verdicts.
    PASSING = "passing"


@dataclass(frozen=True)
class Verdicts:
    """Of one case on one content."""

    passes: int = 0
    failures: int = 0
    errors: int = 0

    @classmethod
    def of(cls, attempts: Iterable[Json]) -> Self:
        verdicts = [attempt["verdict"] for attempt in attempts]
        return cls(*map(verdicts.count, (Verdict.PASSED, Verdict.FAILED, Verdict.ERROR)))

    @property
    def alone(self) -> CaseOutcome:
        """One failure may be the judge's slip, so it takes two."""
        if self.failures >= 2:
            return CaseOutcome.FAILING
        if self.failures:
            return CaseOutcome.UNSTABLE if self.passes >= 2 else CaseOutcome.UNKNOWN
        return CaseOutcome.PASSING if self.passes else CaseOutcome.UNKNOWN

    @property
    def passes_to_be_fixed(self) -> int:
        """A case that sometimes passed without the edits needs one more."""
        return self.passes + self.failures

    def needs_another(self, passes: int, failures: int) -> bool:
        """Until it has that many passes and no failure, or that many failures, or is plainly unstable."""
        if self.errors >= 2 or self.passes + self.failures + self.errors >= MOST_ATTEMPTS:
            return False
        return self.failures < failures and self.passes < (2 if self.failures else passes)


def compared(before: Verdicts, after: Verdicts) -> CaseOutcome:
    if before.alone == CaseOutcome.FAILING:
        if after.failures:
            return CaseOutcome.UNSTABLE if after.passes else CaseOutcome.FAILING
        return CaseOutcome.FIXED if after.passes >= before.passes_to_be_fixed else CaseOutcome.UNKNOWN
    if after.alone == CaseOutcome.FAILING and before.passes:
        return CaseOutcome.UNSTABLE if before.alone == CaseOutcome.UNSTABLE else CaseOutcome.BROKEN
    return after.alone


def is_harmed(before: Verdicts, after: Verdicts) -> bool:
    """A case that passed, and now has no verdict, may be broken: an edit can itself cause the error."""
    has_passed = bool(before.passes) and before.alone != CaseOutcome.FAILING
    return has_passed and compared(before, after) in (CaseOutcome.BROKEN, CaseOutcome.UNKNOWN)


def held_back(failing: Mapping[str, str], passing: Sequence[str]) -> set[str]:
    """A third of the cases. `failing` has what each expects, by id.

    A failing case can only show that an edit generalises if the writer reads another about the same fault. So those
    that have such a twin go first, then up to half of the passing ones, and the writer always keeps a failure.
    """
    total = len(failing) + len(passing)
    if total < LEAST_TO_HOLD_BACK:
        return set()
    words = {case: set(re.findall(r"\w{4,}|\d+", plain(text))) for case, text in failing.items()}
    held: list[str] = []

    def likeness(case: str) -> float:
        others = (words[other] for other in failing if other != case and other not in held)
        return max((len(words[case] & other) / max(1, len(words[case] | other)) for other in others), default=0)

    def hold_failing(up_to: int, least: float) -> None:
        while len(held) < up_to and len(left := [case for case in failing if case not in held]) > 1:
            if likeness(twin := max(left, key=likeness)) < least:
                return
            held.append(twin)

    hold_failing(min(total // 3, round(len(failing) / 3)), ALIKE)
    count = min(total // 3 - len(held), (len(passing) + 1) // 2)
    held += [passing[place * len(passing) // count] for place in range(count)]  # Spread over old and new cases.
    hold_failing(total // 3, 0)
    return set(held)
