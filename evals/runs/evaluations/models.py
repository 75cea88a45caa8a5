from functools import cached_property

from django.db import models
from django.utils import timezone

from evals.checks.scores import NEED_MET, Health, fails
from evals.prompts import AGENT
from evals.runs.engine.models import Item, Run
from raiz.common.json import Json
from raiz.common.models import OrderedJSONField
from raiz.conversations.models import CloseReason
from raiz.runtime.content import Endpoint

UNSCORED = -1


class Evaluation(Run):
    """Its `kind` is its origin: simulated or live."""

    prefix = "evl"

    folded_name = models.TextField()
    config = OrderedJSONField()
    candidate = OrderedJSONField(null=True)  # What a simulation changed of the live content. None for the draft.
    repeat_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="repeats")
    # The time that a simulation's agent and customers are told. A repeat keeps it, as its scenarios name dates.
    clock = models.DateTimeField(default=timezone.now)

    @property
    def prompt_names(self) -> list[str]:
        built_in = [
            f"{part}/{chosen['key']}"
            for part in ("criteria", "personalities")
            for chosen in self.config.get(part, [])
            if "name" not in chosen
        ]
        simulating = [AGENT, "situations", "scenarios", "customer", "exercised"] if self.kind == "simulated" else []
        return [
            "conversation_judge",
            *built_in,
            *simulating,
            *(["scenario_worlds", "world"] if self.has_worlds else []),
        ]

    @property
    def deployment(self) -> Endpoint | None:
        is_played_elsewhere = self.kind == "simulated" and "agent" not in self.model_names
        return self.stored.content.endpoint if is_played_elsewhere and self.stored else None

    @property
    def has_worlds(self) -> bool:
        return bool(self.config.get("tools") == "simulated")

    def scenario_of(self, result: "EvaluationResult") -> Json:
        """In the form that a case has it."""
        chosen = next(one for one in self.config["personalities"] if one["key"] == result.personality)
        own = {name: value for name, value in chosen.items() if name != "key"}
        return {**(result.scenario or {}), "personality": own or chosen["key"]}

    @property
    def score(self) -> float | None:
        return self.final_summary["score"] if self.final_summary else None

    @property
    def health(self) -> str | None:
        return self.final_summary["health"] if self.final_summary else None

    @property
    def health_causes(self) -> list[str]:
        """Empty too for an evaluation that ended before causes were recorded."""
        return list((self.final_summary or {}).get("healthCauses", []))

    @property
    def mostly_handed_over(self) -> int:
        """How many, if half or more. Health does not count hand-overs, so this is shown beside it."""
        count: int = self.summary["metrics"].get("handedOver", 0)
        return count if 2 * count >= self.summary["done"] else 0

    @property
    def is_incomplete(self) -> bool:
        """Also where its health says something worse."""
        return self.health == Health.INCOMPLETE or not {"few_scored", "few_exercised"}.isdisjoint(self.health_causes)

    @property
    def finished_results(self) -> models.QuerySet["EvaluationResult"]:
        return self.results.exclude(finished_at=None)


class EvaluationResult(Item):
    run = models.ForeignKey(Evaluation, models.CASCADE, related_name="results", db_index=False)

    personality = models.CharField(max_length=60, null=True)
    scenario = models.JSONField(null=True)
    progress = OrderedJSONField(default=dict)  # A simulation's saved turns, until it is stored as a conversation.

    close_reason = models.CharField(max_length=10, choices=CloseReason, null=True)
    close_label = models.CharField(max_length=200, null=True)
    agent_version_ids = models.JSONField(default=list)
    releases = models.JSONField(default=list)  # The labels of a real conversation's replies, sorted.
    latencies = models.JSONField(default=list)
    findings = models.JSONField(default=list)
    rank = models.FloatField(default=UNSCORED)  # The score, in a form that sorts unscored conversations first.
    is_incident = models.BooleanField(default=False)  # It failed a critical criterion.
    has_failed_turn = models.BooleanField(default=False)
    handed_off = models.BooleanField(default=False)  # By the agent. The team may then have closed it as resolved.
    exercised = models.BooleanField(null=True)  # Whether a simulation put its behaviour to the test, if judged.
    exercised_reason = models.TextField(null=True)

    class Meta(Item.Meta):
        indexes = [models.Index(fields=["run", "rank", "id"])]

    @property
    def score(self) -> float | None:
        return None if self.rank == UNSCORED else self.rank

    @cached_property
    def scores(self) -> dict[str, float]:
        """By key, for each criterion and check that has one."""
        return {finding["key"]: finding["score"] for finding in self.findings if finding["score"] is not None}

    @property
    def is_need_unmet(self) -> bool:
        return fails(self.scores.get(NEED_MET))

    @property
    def is_resolved_unmet(self) -> bool:
        """It closed as resolved, and the judge found that the customer did not get what they came for."""
        return self.close_reason == CloseReason.RESOLVED and self.is_need_unmet
