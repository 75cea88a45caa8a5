"""A run works on a copy of each case, so that editing the case never rewrites a past result."""

from typing import Any, Self

from django.db import models

from evals.cases.models import WORDING, Case, Wording
from evals.runs.engine.models import Item
from evals.simulation.scenarios import Scenario

COPIED = ("conversation_id", "key", "name", *WORDING)
ERASED: dict[str, Any] = {
    "erased": True,
    **dict.fromkeys(("key", "name", "expectation", "preferred_response")),
    "tool_results": [],
    "checks": [],
}


class CaseCopy(Item, Wording):
    case_id = models.CharField(max_length=30, db_index=True)
    key = models.CharField(max_length=100, null=True)
    name = models.CharField(max_length=200, null=True)

    class Meta(Item.Meta):
        abstract = True

    @property
    def prompt_names(self) -> list[str]:
        if not self.scenario:
            return []
        judging = ["soundness", *(["scenario_judge"] if self.needs_judge else [])]
        return [*Scenario.model_validate(self.scenario).prompt_names, *judging]

    @classmethod
    def of(cls, case: Case) -> Self:
        return cls(case_id=case.id, **{name: getattr(case, name) for name in COPIED})
