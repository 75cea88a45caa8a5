"""Joins the field components to the context's `form`, when there is one."""

from dataclasses import dataclass
from typing import Any

from django import template
from django.forms.utils import flatatt
from django.template import Context

from raiz.web.forms import Form

register = template.Library()


@dataclass(frozen=True)
class Field:
    name: str
    id: str
    value: str
    problems: list[str]

    @property
    def attributes(self) -> str:
        invalid = {"aria-invalid": "true"} if self.problems else {}
        return flatatt({"name": self.name, "id": self.id, "aria-describedby": f"{self.id}-notes", **invalid})


@register.simple_tag(takes_context=True)
def form_field(context: Context, name: str, element_id: str = "", default: Any = "") -> Field:
    form = context.get("form")
    value, problems = (
        (form.values.get(name, default), form.place_problems(name)) if isinstance(form, Form) else (default, [])
    )
    text = "" if value is None else value if isinstance(value, str) else str(value)
    return Field(name, element_id or f"field-{name}", text, problems)


@register.filter
def holds(field: Field, option: Any) -> bool:
    return field.value == str(option)


@register.simple_tag(takes_context=True)
def checked(context: Context, name: str, option: Any, default: Any) -> str:
    form = context.get("form")
    if isinstance(form, Form) and (form.is_posted or name in form.values):
        value = form.values.get(name)
        is_checked = value is True or str(option) in map(str, value if isinstance(value, list | tuple) else [value])
    else:
        is_checked = bool(default)
    return " checked" if is_checked else ""
