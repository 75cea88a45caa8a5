"""Turns a tool into the fields of its form, and back."""

import contextlib
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from raiz.common import json
from raiz.common.errors import InvalidInput
from raiz.common.json import Json
from raiz.runtime.content import HttpRequest, Tool
from raiz.web.templatetags.ui import pretty_json

LISTS = ["headerName", "headerValue"]
METHODS = [(method, method) for method in ("GET", "POST", "PUT", "PATCH", "DELETE")]


@dataclass(frozen=True)
class Argument:
    name: str
    field: str
    is_text: bool
    options: list[tuple[str, str]]


def values_of(tool: Tool) -> Json:
    request, sample = tool.request or HttpRequest(url=""), tool.sample_result
    # A text that reads as JSON keeps its quotes, or it would come back as something else.
    is_ambiguous = isinstance(sample, str) and (sample.strip()[:1] in "{[" or _json_or_text(sample) != sample)
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": pretty_json(tool.parameters),
        "method": request.method,
        "url": request.url,
        "headerName": list(request.headers),
        "headerValue": list(request.headers.values()),
        "sampleResult": "" if sample is None else json.dumps(sample) if is_ambiguous else pretty_json(sample),
        "inSimulation": tool.in_simulation if tool.request else "",
    }


def tool_from(values: Json) -> Json:
    tool = {name: values.get(name, "") for name in ("name", "description")}
    tool |= {name: _parsed(values, name) for name in ("parameters", "sampleResult") if values.get(name, "").strip()}
    if values.get("inSimulation"):
        tool["inSimulation"] = values["inSimulation"]
    rows = [(name.strip(), text) for name, text in header_rows(values) if name or text]
    if len(dict(rows)) < len(rows):
        raise InvalidInput.of("headers", _("Two headers have the same name. Keep one."))
    if values.get("url", "").strip() or rows:
        tool["request"] = {"method": values.get("method"), "url": values.get("url", "").strip(), "headers": dict(rows)}
    return tool


def header_rows(values: Json) -> list[tuple[str, str]]:
    return list(zip(values.get("headerName", []), values.get("headerValue", []), strict=False))


def beside_fields(errors: dict[str, list[str]]) -> dict[str, list[str]]:
    """A complaint about the request, such as "url: …", goes to the field that it names."""
    placed = {name: list(messages) for name, messages in errors.items() if name != "request"}
    for complaint in errors.get("request", []):
        path, _colon, message = complaint.partition(": ")
        placed.setdefault(path.partition(".")[0], []).append(message)
    return placed


def argument_fields(values: Json) -> list[Argument]:
    """One for each property of the schema, as far as it can be read."""
    schema = _json_or_text(values.get("parameters", ""))
    properties = schema.get("properties") if isinstance(schema, dict) else None
    fields = []
    for name, rules in properties.items() if isinstance(properties, dict) else []:
        rules = rules if isinstance(rules, dict) else {}
        choices = [True, False] if rules.get("type") == "boolean" else rules.get("enum")
        options = [(json.as_text(choice),) * 2 for choice in choices] if isinstance(choices, list) else []
        fields.append(Argument(name, f"argument.{name}", rules.get("type") == "string", options))
    return fields


def arguments_from(values: Json) -> Json:
    return {
        argument.name: text if argument.is_text else _json_or_text(text)
        for argument in argument_fields(values)
        if (text := values.get(argument.field))
    }


def _parsed(values: Json, name: str) -> Any:
    """A sample may be plain text, but what begins like JSON must be JSON."""
    text = values[name]
    if name == "sampleResult" and not text.lstrip().startswith(("{", "[")):
        return _json_or_text(text)
    try:
        return json.loads(text)
    except ValueError as fault:
        raise InvalidInput.of(name, _("This is not valid JSON: %(cause)s") % {"cause": fault}) from None


def _json_or_text(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return json.loads(text)
    return text
