"""Personalities or criteria as cards. A built-in card's value is its key, and a custom one's its fields in JSON."""

import contextlib
from dataclasses import dataclass

from evals.runs.evaluations.config_input import CriterionFields, PersonalityFields
from raiz.common import json
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.web.forms import Form
from raiz.web.serializers import validated

OWN_FIELDS = ("name", "description", "type")


@dataclass(frozen=True)
class Cards:
    name: str
    shape: type[PersonalityFields]

    @property
    def own(self) -> str:
        """The field that remembers the custom cards, ticked or not."""
        return f"{self.name}.own"

    @property
    def critical(self) -> str:
        """The field that lists the cards marked as critical. Only criteria draw it."""
        return f"{self.name}.critical"

    def initial(self, chosen: list[Json] | None) -> Json:
        chosen = chosen or [{"key": key} for key, one in self.shape.built_in.items() if one.preselected]
        return {
            self.name: list(map(_value, chosen)),
            self.own: [_value(one) for one in chosen if "name" in one],
            self.critical: [_value(one) for one in chosen if one.get("critical")],
        }

    def section(self, form: Form) -> Json:
        """What evaluations/_cards.html draws."""
        built_in = [{"value": key, **vars(one)} for key, one in self.shape.built_in.items()]
        own = [_entry(value) | {"value": value, "is_own": True} for value in form.values[self.own]]
        is_typing = bool(self.typed(form.values)) or any(name.startswith(f"{self.name}.") for name in form.errors)
        return {
            "name": self.name,
            "cards": built_in + own,
            "is_typing": is_typing,
            "marked": form.values[self.critical],
        }

    def chosen(self, ticked: list[str], critical: list[str]) -> list[Json]:
        return [_entry(value) | ({"critical": True} if value in critical else {}) for value in ticked]

    def typed(self, values: Json) -> Json:
        """What is written under "Other", if anything."""
        typed = {field: values[name] for field in OWN_FIELDS if (name := f"{self.name}.{field}") in values}
        return typed if typed.get("name") or typed.get("description") else {}

    def add_typed(self, form: Form) -> None:
        """Make a ticked card of it."""
        try:
            added = validated(self.shape, self.typed(form.values) or {"name": "", "description": ""})
        except InvalidInput as refusal:
            raise InvalidInput({f"{self.name}.{field}": why for field, why in refusal.details.items()}) from None
        for name in (self.name, self.own):
            form.values[name] = list(dict.fromkeys([*form.values[name], _value(added)]))
        for field in OWN_FIELDS:
            form.values.pop(f"{self.name}.{field}", None)


PERSONALITY_CARDS, CRITERION_CARDS = Cards("personalities", PersonalityFields), Cards("criteria", CriterionFields)


def _value(chosen: Json) -> str:
    own = {field: chosen[field] for field in OWN_FIELDS if field in chosen}
    return json.dumps(own) if "name" in own else str(chosen["key"])


def _entry(value: str) -> Json:
    with contextlib.suppress(ValueError):
        if isinstance(own := json.loads(value), dict):
            return own
    return {"key": value}
