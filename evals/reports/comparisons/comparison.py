"""Did the change help? The one place that decides, for evaluations and for replays."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Generic, TypeVar

from django.utils.translation import gettext_lazy as _

from evals.runs.engine.models import Run

Compared = TypeVar("Compared", bound=Run)

BETTER, WORSE, CANT_TELL = VERDICTS = ["better", "worse", "cant_tell"]
WARNINGS = {
    "different_judge": _(
        "A different judge, or a different version of its prompts, scored each one. That alone can move scores."
    ),
    "different_criteria": _("Their criteria differ. Only those that both have are compared."),
    "different_test": _("They test different things, so a difference may not come from the agent."),
    "same_content": _("Both tested the same agent, so a difference comes from chance, the customers or the model."),
    "same_conversations": _("Both scored the same real conversations, so a difference comes from the judge."),
    "criteria_shifted": _("The score rose because different criteria applied, and not because they went better."),
    "incomplete": _("One of them is incomplete, and what it lacks may be the hard conversations."),
    "more_errors": _("A larger share of the conversations had an error. The rest cannot make up for it."),
    "more_incidents": _("A larger share of the conversations were incidents. The rest cannot make up for it."),
    "same_candidate": _(
        "Both tested the same content, so a difference comes from chance, the model or an edited case."
    ),
    "cases_missing": _("Some cases have no verdict in one of the runs, so something may have broken unseen."),
    "cases_edited": _("A case that now passes was edited in between, so the edit may be what fixed it."),
    "failed_elsewhere": _("A case that passed this time stands as failed on the same content, over all of its runs."),
    "fewer_attempts": _("A case that passed only sometimes was now tried fewer times, so luck may be what fixed it."),
}
HARMLESS = {"different_criteria", "same_content"}  # With any other warning, a rise is not called better.


class Comparison(ABC, Generic[Compared]):
    """The older run is the `baseline`, whichever of the two was asked about."""

    def __init__(self, one: Compared, other: Compared) -> None:
        self.sides = sorted((one, other), key=lambda run: (run.created_at, run.id))
        self.baseline, self.run = self.sides

    @property
    def verdict(self) -> str:
        if self.trend == WORSE:
            return WORSE
        is_clean = not self.setbacks and HARMLESS.issuperset(self.warnings)
        return BETTER if self.trend == BETTER and is_clean else CANT_TELL

    @property
    @abstractmethod
    def trend(self) -> str:
        """The verdict that the main figure alone would give."""

    @property
    @abstractmethod
    def setbacks(self) -> list[str]:
        """The key of everything that got worse."""

    @abstractmethod
    def doubts(self) -> dict[str, bool]:
        """Whether each of this kind's warnings holds."""

    @cached_property
    def warnings(self) -> list[str]:
        holds = {"different_judge": self.different_judge} | self.doubts()
        return [code for code in WARNINGS if holds.get(code)]

    @property
    def explained_warnings(self) -> list[dict[str, str]]:
        return [{"code": code, "message": str(WARNINGS[code])} for code in self.warnings]

    @property
    def different_judge(self) -> bool:
        old, new = self.baseline, self.run
        if old.model_names.get("judge") != new.model_names.get("judge"):
            return True
        if old.prompt_version == new.prompt_version:
            return False
        # One that predates a hash for each prompt, or that went on across an upgrade, has only its version.
        if any(not run.prompts or "+" in run.prompt_version for run in (old, new)):
            return True
        return any(old.prompts[name] != new.prompts[name] for name in old.prompts.keys() & new.prompts.keys())

    @property
    def same_agent(self) -> bool:
        old, new = ((run.stored_id, run.model_names.get("agent")) for run in self.sides)
        return old == new

    @property
    def changed_fields(self) -> list[str]:
        old, new = self.baseline.stored, self.run.stored
        return list(new.content.differences_from(old.content)) if old and new else []
