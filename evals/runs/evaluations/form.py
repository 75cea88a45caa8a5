"""The simulated and live origins of the form "New evaluation"."""

from functools import cached_property

from evals.cases.check_rows import CheckRows
from evals.runs.costs.estimate import Estimate
from evals.runs.evaluations.cards import CRITERION_CARDS, PERSONALITY_CARDS
from evals.runs.evaluations.catalog import WINDOW_NAMES
from evals.runs.evaluations.config_input import EvaluationEstimateInput, EvaluationInput
from evals.runs.evaluations.live import traffic
from evals.runs.evaluations.models import Evaluation
from evals.runs.evaluations.operations.starting import estimate_evaluation, free_name, start_evaluation
from evals.runs.panel.form import Section
from raiz.agents.labels import MODELS
from raiz.common.access import Actor
from raiz.common.json import Json
from raiz.runtime.content import Tool
from raiz.web.serializers import arguments

CARDS = {"simulated": (PERSONALITY_CARDS, CRITERION_CARDS), "live": (CRITERION_CARDS,)}
AS_TYPED = {"simulated": ("behavior", "testData", "tools"), "live": ("window",)}
A_BEHAVIOR = "x" * 200  # Stands in for one that is still being typed.


class EvaluationSection(Section):
    folder, position = "evaluations", 1
    lists = tuple(name for cards in CARDS["simulated"] for name in (cards.name, cards.own, cards.critical))
    counts, models = (10, 20, 50, 100), MODELS

    @property
    def called_tools(self) -> list[Tool]:
        """Those whose requests a simulation really sends."""
        return [tool for tool in self.form.draft.integration_skills if tool.request and tool.in_simulation == "call"]

    @cached_property
    def windows(self) -> list[tuple[str, str, int]]:
        return [(key, str(name), traffic(self.agent, key).count()) for key, name in WINDOW_NAMES.items()]

    @property
    def cards(self) -> Json:
        return {cards.name: cards.section(self.form) for cards in CARDS["simulated"]}

    @cached_property
    def checks(self) -> CheckRows:
        return CheckRows(self.form, self.form.draft, self.form.values.get("checks", []))

    def initial(self, original: Evaluation | None) -> Json:
        values: Json = {"origin": "simulated", "count": 50, "window": "7d"}
        # One fixed sample for every customer cannot bring a behaviour about.
        has_samples = any(tool not in self.called_tools for tool in self.form.draft.integration_skills)
        values["tools"] = "simulated" if has_samples else "configured"
        if original:
            values |= original.config | {"name": free_name(self.agent, original.name or "")}
        if values["count"] not in self.counts:
            values |= {"count": "other", "otherCount": values["count"]}
        for cards in CARDS["simulated"]:
            values |= cards.initial(values.get(cards.name))
        return values

    def is_submitted(self) -> bool:
        if self.form.values.get("do"):  # It adds or removes a check.
            return False
        adding = self.form.values.get("add")
        for cards in CARDS[self.form.origin]:
            if cards.name == adding or (not adding and cards.typed(self.form.values)):
                cards.add_typed(self.form)
        return not adding

    def body(self) -> Json:
        form = self.form
        count = form.values.get("otherCount" if form.values.get("count") == "other" else "count")
        chosen: Json = {
            cards.name: cards.chosen(form.ticked(cards.name), form.values[cards.critical])
            for cards in CARDS[form.origin]
        }
        if checks := self.checks.with_critical():
            chosen["checks"] = checks
        if form.origin == "simulated" and (model := form.values.get("model", "").strip()):
            chosen["candidate"] = form.draft.differences_from(self.agent.content) | {"model": model}
        return form.filled(*AS_TYPED[form.origin]) | chosen | {"origin": form.origin, "count": count}

    def start(self, actor: Actor, body: Json) -> None:
        start_evaluation(actor, **arguments(EvaluationInput, body))

    def estimate(self, actor: Actor, body: Json) -> Estimate:
        if body["origin"] == "simulated":
            body["behavior"] = max(A_BEHAVIOR, body.get("behavior", "").strip(), key=len)
        return estimate_evaluation(actor, **arguments(EvaluationEstimateInput, body))
