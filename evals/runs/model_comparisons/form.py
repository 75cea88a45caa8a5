"""The origin "Which model suits me?" of the form "New evaluation"."""

from functools import cached_property

from evals.cases.models import CaseStatus
from evals.runs.costs.estimate import Estimate
from evals.runs.model_comparisons.api import ModelComparisonEstimateInput, ModelComparisonInput
from evals.runs.model_comparisons.choice import cases_needed
from evals.runs.model_comparisons.models import ModelComparison
from evals.runs.model_comparisons.operations import (
    MAX_CASES,
    MAX_MODELS,
    estimate_model_comparison,
    start_model_comparison,
)
from evals.runs.panel.form import Section
from raiz.agents.labels import EFFORTS, MODELS
from raiz.common.access import Actor
from raiz.common.json import Json
from raiz.web.serializers import arguments


class ModelsSection(Section):
    folder, position = "model_comparisons", 3
    rows = [(f"model{number}", f"effort{number}") for number in range(MAX_MODELS)]
    efforts = list(EFFORTS.items())
    fewest, fewest_for_five = cases_needed(2), cases_needed(MAX_MODELS)

    @cached_property
    def case_count(self) -> int:
        return min(MAX_CASES, self.agent.cases.filter(status=CaseStatus.KEPT).count())

    @property
    def suggestions(self) -> list[str]:
        """The models that the settings name."""
        connections = self.form.lineup.providers.items()
        usual = [f"{name}::{one.model}" for name, one in connections if one.is_configured and one.model]
        return list(dict.fromkeys(map(self._shown, [*MODELS, *usual])))

    def initial(self, original: ModelComparison | None) -> Json:
        tried = [(self.form.draft.model, self.form.draft.reasoning_effort)]
        if original:
            tried = [(one.model, one.reasoning_effort) for one in original.rows]
        values: Json = {"name": original.name} if original else {}
        for (model_field, effort_field), (model, effort) in zip(self.rows, tried, strict=False):
            values |= {model_field: self._shown(model), effort_field: effort or ""}
        return values

    def body(self) -> Json:
        typed = [(self.form.values.get(model, "").strip(), self.form.values.get(effort)) for model, effort in self.rows]
        # The draft's own model keeps its alias, so that its attempts count for the draft as it stands.
        own = {self._shown(self.form.draft.model): self.form.draft.model}
        models = [{"model": own.get(name, name), "reasoningEffort": effort or None} for name, effort in typed if name]
        return {"models": models, "candidate": self.agent.draft.candidate}

    def start(self, actor: Actor, body: Json) -> None:
        start_model_comparison(actor, **arguments(ModelComparisonInput, body))

    def estimate(self, actor: Actor, body: Json) -> Estimate:
        return estimate_model_comparison(actor, **arguments(ModelComparisonEstimateInput, body))

    def _shown(self, name: str) -> str:
        """The real name behind an alias, where typing that name would reach the same model."""
        resolved = self.form.lineup.resolve(name)
        return resolved if self.form.lineup.resolve(resolved) == resolved else name
