"""The form that starts an evaluation. Once validated, it is the evaluation's `config`."""

from itertools import count
from typing import NotRequired, TypedDict

from django.utils.text import slugify
from django.utils.translation import gettext as _
from pydantic.alias_generators import to_camel
from rest_framework import serializers
from rest_framework.serializers import ValidationError

from evals.runs.costs.serializers import estimate_input
from evals.runs.engine.serializers import CapInput, Confirmation, RunInput
from evals.runs.evaluations.catalog import CRITERIA, PERSONALITIES, WINDOWS, BuiltIn, preselected
from evals.runs.evaluations.checks import checks_field
from raiz.agents.content_input import ContentInput, refuse_repeats
from raiz.common.json import Json
from raiz.web.serializers import Input, Many, Name, Text

MAX_COUNT = {"simulated": 500, "live": 1000}
MAX_CHOSEN = 20
ONLY_FOR = dict.fromkeys(("behavior", "personalities", "test_data", "tools", "candidate"), "simulated") | {
    "window": "live"
}


class EvaluationConfig(TypedDict):
    """What `ConfigFields` gives the operations."""

    origin: str
    count: int
    behavior: NotRequired[str]
    test_data: NotRequired[str]
    tools: NotRequired[str]
    personalities: NotRequired[list[Json]]
    window: NotRequired[str]
    criteria: list[Json]
    checks: NotRequired[list[Json]]


class PersonalityFields(Input):
    """A built-in's `key` alone, or a custom one's `name` and `description`."""

    built_in = PERSONALITIES

    key = Text(60, required=False)
    name = Name(50, min_length=3, required=False)
    description = Name(200, min_length=10, required=False)

    def validate(self, chosen: Json) -> Json:
        if chosen.keys() == {"key"} and chosen["key"] in self.built_in:
            return chosen
        if chosen.keys() <= {"key"}:
            message = _("Give one of these keys, or a name and a description: %(keys)s.")
            raise ValidationError({"key": message % {"keys": ", ".join(self.built_in)}})
        if missing := {"name", "description"} - chosen.keys():
            raise ValidationError(dict.fromkeys(sorted(missing), self.error_messages["required"]))
        return chosen


class CriterionFields(PersonalityFields):
    built_in = CRITERIA

    type = serializers.ChoiceField(["numeric", "boolean"], required=False)
    critical = serializers.BooleanField(
        required=False, help_text="A conversation that fails it is an incident. By default, only patient_safety is."
    )

    def validate(self, chosen: Json) -> Json:
        super().validate({name: value for name, value in chosen.items() if name != "critical"})
        return {"type": "numeric", **chosen} if "name" in chosen else chosen


class ConfigFields(Input):
    origin = serializers.ChoiceField(list(MAX_COUNT))
    count = serializers.IntegerField(min_value=1, default=50)
    behavior = Name(5000, min_length=20, required=False)
    test_data = Text(20_000, required=False, allow_blank=True)
    tools = serializers.ChoiceField(
        ["configured", "simulated"],
        required=False,
        help_text="configured, the default, follows each tool's inSimulation. simulated plays them all from a world.",
    )
    personalities = Many(PersonalityFields, MAX_CHOSEN, required=False, allow_empty=False)
    window = serializers.ChoiceField(list(WINDOWS), required=False)
    criteria = Many(CriterionFields, MAX_CHOSEN, required=False, allow_empty=False)
    checks = checks_field()

    def validate_count(self, wanted: int) -> int:
        most = MAX_COUNT.get(str(self.initial_data.get("origin")), max(MAX_COUNT.values()))
        if wanted > most:
            self.fields["count"].fail("max_value", max_value=most)
        return wanted

    def validate_personalities(self, chosen: list[Json]) -> list[Json]:
        return keyed(chosen, PERSONALITIES)

    def validate_criteria(self, chosen: list[Json]) -> list[Json]:
        return keyed(chosen, CRITERIA)

    def validate(self, fields: Json) -> Json:
        origin = fields["origin"]
        if misplaced := [name for name in ONLY_FOR if name in fields and ONLY_FOR[name] != origin]:
            raise ValidationError(
                {to_camel(name): _("This origin does not use it. Leave it out.") for name in misplaced}
            )
        if origin == "live":
            return {"window": "7d", "criteria": preselected(CRITERIA), **fields}
        if "behavior" not in fields:
            raise ValidationError({"behavior": self.error_messages["required"]})
        return {"personalities": preselected(PERSONALITIES), "criteria": preselected(CRITERIA), **fields}


class EvaluationInput(RunInput, ConfigFields):
    name = Name(min_length=3)
    candidate = ContentInput(required=False, help_text="Simulate the live content with these fields, not the draft.")


EvaluationEstimateInput = estimate_input(EvaluationInput)


class RepeatInput(CapInput):
    confirm_cost = Confirmation()
    name = Name(min_length=3, required=False)
    candidate = ContentInput(required=False, help_text="Simulate the live content with these fields, not the draft.")


def keyed(chosen: list[Json], built_in: dict[str, BuiltIn]) -> list[Json]:
    """Give each custom one a key made from its name, unlike any other."""
    refuse_repeats(one["name"].casefold() if "name" in one else one["key"] for one in chosen)
    taken = set(built_in)
    for one in chosen:
        if "name" in one:
            stem = slugify(one["name"]).replace("-", "_")[:50] or "custom"
            one["key"] = next(key for n in count(1) if (key := stem if n == 1 else f"{stem}_{n}") not in taken)
            taken.add(one["key"])
    return [{"key": one["key"], **one} for one in chosen]
