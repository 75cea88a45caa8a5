"""An agent's suite: its kept cases, together with the tests that came from its files."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

from django.db.models import Q
from django.utils.translation import gettext as _

from evals.cases.models import UNSTORED_PREFIX, Case, CaseStatus, Source, wording
from evals.cases.operations import CaseValues, unsaved_case
from evals.runs.replays.standing import CaseTally, Coverage
from raiz.agents.models import Agent
from raiz.common.errors import InvalidInput, Located
from raiz.common.json import Json
from raiz.runtime.content import Content


def paired(agent: Agent, stored: Sequence[Case], tests: Sequence[CaseValues]) -> list[tuple[Case, Case | None]]:
    """Each test as an unsaved case, with the stored case that its key names. A case with no key is named by its id."""
    by_key = {case.id: case for case in stored if not case.key} | {case.key: case for case in stored if case.key}
    pairs, problems = [], list[str]()
    for position, values in enumerate(tests):
        known = by_key.get(str(values["key"]))
        try:
            if known and not known.is_written:
                raise InvalidInput.of("key", _("Another case of this agent has this key."))
            test = unsaved_case(agent, **values)
            if known and test.status == CaseStatus.OPEN:  # A file pulled before a review must not undo it.
                test.status = known.status
            pairs.append((test, known))
        except InvalidInput as error:
            problems += [Located.at(f"[{position}].{name}", found[0]) for name, found in error.details.items()]
    if problems:
        raise InvalidInput({"tests": problems})
    return pairs


class Suite(Coverage):
    """Where a content stands on the cases that would be kept once the tests were pushed, or on those with some tags.

    The gate never reads this. An attempt at a test counts there only when a kept case has the test's wording.
    """

    def __init__(self, agent: Agent, content: Content, tests: Sequence[CaseValues], tags: Sequence[str]) -> None:
        super().__init__(agent, content)
        stored = list(agent.cases.filter(Q(status=CaseStatus.KEPT) | Q(source=Source.WRITTEN) | Q(key__isnull=False)))
        kept = {case.id: case for case in sorted(stored, key=lambda case: case.id) if case.status == CaseStatus.KEPT}
        self.unpushed: list[Case] = []
        self.replaced: list[Case] = []  # Kept cases for which a test with other wording stands in.
        for test, known in paired(agent, stored, tests):
            if test.status != CaseStatus.KEPT:
                continue
            if known and known.id in kept and wording(known) == wording(test):
                known.tags = [*known.tags, *test.tags]
                continue
            if known and known.id in kept:
                self.replaced.append(kept.pop(known.id))
                test.tags = [*known.tags, *test.tags]
            # The same in every run, so that two runs of a folder can be compared test by test.
            test.id = UNSTORED_PREFIX + hashlib.sha256(str(test.key).encode()).hexdigest()[:24]
            self.unpushed.append(test)
        every = [*reversed(kept.values()), *self.unpushed]
        if unknown := [tag for tag in tags if all(tag not in case.tags for case in every)]:
            raise InvalidInput.of("tags", _("No kept case has the tag «%(tag)s».") % {"tag": unknown[0]})
        self.chosen = [case for case in every if not tags or set(tags) & set(case.tags)]
        self._others = [case for case in every if tags and not set(tags) & set(case.tags)]

    @cached_property
    def _wordings(self) -> dict[str, str]:
        return {case.id: wording(case) for case in self.chosen}

    @cached_property
    def set_aside(self) -> list[CaseTally]:
        return Coverage(self.agent, self.content).set_aside

    @property
    def names(self) -> dict[str, str]:
        return {case.id: name_of(case) for case in self.chosen}

    @property
    def unpushed_keys(self) -> list[str]:
        return [str(test.key) for test in self.unpushed]

    @property
    def skipped(self) -> list[Json]:
        run = {case.key for case in self.chosen}
        reasons = [(case, "tag") for case in self._others]
        reasons += [(case, "replaced") for case in self.replaced if (case.key or case.id) in run]
        return [
            {
                "name": name_of(case),
                "reason": reason,
                "standing": self._tallies.get(wording(case), CaseTally("")).standing,
            }
            for case, reason in reasons
        ]


def name_of(case: Case) -> str:
    return case.key or case.name or case.id
