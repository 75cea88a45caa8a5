"""Turns a tool into the fields of its form and back, and reads pasted definitions of tools."""

import contextlib
from dataclasses import astuple, dataclass
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from raiz.agents.content_input import ToolInput
from raiz.common import json
from raiz.common.errors import InvalidInput, Located
from raiz.common.json import Json
from raiz.runtime.content import HttpRequest, Tool, same_json
from raiz.web.serializers import validated
from raiz.web.templatetags.ui import pretty_json

PARAMETER_COLUMNS = [f"parameter{column}" for column in ("Name", "Type", "Required", "Choices", "Description", "Rest")]
LISTS = ["headerName", "headerValue", "bodyName", "bodyValue", *PARAMETER_COLUMNS]
TYPES: dict[str, Json] = {
    **{name: {"type": name} for name in ("string", "integer", "number", "boolean")},
    "array": {"type": "array", "items": {"type": "string"}},
}
TYPE_NAMES = {
    "string": pgettext_lazy("type", "Text"),
    "integer": gettext_lazy("Whole number"),
    "number": pgettext_lazy("type", "Number"),
    "boolean": gettext_lazy("Yes or no"),
    "array": gettext_lazy("List of texts"),
}


@dataclass(frozen=True)
class Parameter:
    """A property of a tool's schema, as the texts in its row."""

    name: str = ""
    type: str = "string"  # Empty for one that only the schema can express.
    required: str = "yes"
    choices: str = ""
    description: str = ""
    rest: str = ""  # As JSON, the rules that have no column, such as `pattern`. They are kept as they are.

    @classmethod
    def of(cls, name: str, rules: Json, *, required: bool) -> "Parameter":
        kind = next((kind for kind, shape in TYPES.items() if all(rules.get(key) == shape[key] for key in shape)), "")
        shown = {"description", *TYPES.get(kind, {})}
        choices = ""
        if kind in ("string", "integer", "number") and "enum" in rules:
            texts = [json.as_text(choice) for choice in rules["enum"]]
            choices = ("; " if any("," in text for text in texts) else ", ").join(texts)
            shown.add("enum")
        rest = {key: value for key, value in rules.items() if key not in shown}
        description = rules.get("description", "")
        return cls(name, kind, "yes" if required else "", choices, description, json.dumps(rest) if rest else "")

    @property
    def other_rules(self) -> Json:
        return _as_object(self.rest)

    def rules(self) -> Json:
        rules = self.other_rules | TYPES.get(self.type, {})
        if self.description:
            rules["description"] = self.description
        typed = (text.strip() for text in self.choices.split(";" if ";" in self.choices else ","))
        if choices := [self._choice(text) for text in typed if text]:
            if self.type == "array":
                return rules | {"items": {"type": "string", "enum": choices}}
            rules["enum"] = choices
        return rules

    def _choice(self, text: str) -> Any:
        if self.type in ("string", "array"):
            return text
        number = _json_or_text(text.replace(",", "."))
        fits = {"integer": type(number) is int, "number": type(number) in (int, float)}
        if not fits.get(self.type):
            message = _("The choice %(choice)r does not fit the type of %(name)s. Change one of them.")
            raise InvalidInput.of("parameters", message % {"choice": text, "name": self.name})
        return number


@dataclass(frozen=True)
class Argument:
    name: str
    field: str
    type: Any
    options: list[tuple[str, str]]


def values_of(tool: Tool) -> Json:
    request = tool.request or HttpRequest(url="")
    return {
        "name": tool.name,
        "description": tool.description,
        **(as_rows(tool.parameters) or as_schema(tool.parameters)),
        "method": request.method,
        **request_values(request),
        "sampleResult": ""
        if tool.sample_result is None
        else _as_typed(tool.sample_result, pretty_json(tool.sample_result)),
        "inSimulation": tool.model_dump().get("inSimulation", ""),
    }


def tool_from(values: Json) -> Tool:
    tool = {"name": values.get("name", "").strip(), "description": values.get("description", "")}
    tool["parameters"] = schema_from(values)
    if (sample := values.get("sampleResult", "")).strip():
        # A sample may be plain text, but what begins like JSON must be JSON.
        tool["sampleResult"] = _parsed(sample, "sampleResult") if _begins_like_json(sample) else _json_or_text(sample)
    if values.get("inSimulation"):
        tool["inSimulation"] = values["inSimulation"]
    request = request_from(values)
    if any(request.values()):
        tool["request"] = request | {"method": values.get("method")}
    return Tool.model_validate(validated(ToolInput, tool))


def request_values(request: HttpRequest) -> Json:
    return {
        "url": request.url,
        "headerName": list(request.headers),
        "headerValue": list(request.headers.values()),
        "bodyName": list(request.body),
        "bodyValue": [_as_typed(value, json.dumps(value)) for value in request.body.values()],
    }


def request_from(values: Json) -> Json:
    return {
        "url": values.get("url", "").strip(),
        "headers": _by_name(pairs(values, "header"), "headers"),
        "body": {name: _json_or_text(text) for name, text in _by_name(pairs(values, "body"), "body").items()},
    }


def as_schema(schema: Any) -> Json:
    return {"view": "schema", "parameters": pretty_json(schema)}


def as_rows(schema: Json) -> Json | None:
    """The form's values for a valid schema, or None if rows would change it."""
    properties, required = schema.get("properties", {}), schema.get("required", [])
    if not all(isinstance(rules, dict) for rules in properties.values()):
        return None
    rows = [astuple(Parameter.of(name, rules, required=name in required)) for name, rules in properties.items()]
    columns = {column: [row[place] for row in rows] for place, column in enumerate(PARAMETER_COLUMNS)}
    values = {"view": "rows", "parameters": json.dumps(schema), **columns}
    with contextlib.suppress(InvalidInput):
        # A browser drops line breaks from a one-line field.
        if same_json(schema_from(values), schema) and not any("\n" in text for row in rows for text in row):
            return values
    return None


def schema_from(values: Json) -> Any:
    """Behind the rows, `parameters` keeps the schema that they came from, for all that they don't show."""
    text = values.get("parameters", "").strip()
    if values.get("view") != "rows":
        return _parsed(text, "parameters") if text else Tool(name="").parameters
    schema = {"type": "object"} | _as_object(text)
    rows = _by_name(
        [(row.name, row) for row in parameter_rows(values) if row.name or row.description or row.choices], "parameters"
    )
    if rows or "properties" in schema:
        schema["properties"] = {name: row.rules() for name, row in rows.items()}
    required, before = [name for name, row in rows.items() if row.required], schema.get("required", [])
    if not isinstance(before, list) or sorted(required) != sorted(before, key=str):
        schema["required"] = required
    return schema


def parameter_rows(values: Json) -> list[Parameter]:
    return [Parameter(*row) for row in zip(*(values.get(column, []) for column in PARAMETER_COLUMNS), strict=False)]


def pairs(values: Json, prefix: str) -> list[tuple[str, str]]:
    typed = zip(values.get(f"{prefix}Name", []), values.get(f"{prefix}Value", []), strict=False)
    return [(name, text) for name, text in typed if name or text]


def beside_fields(errors: dict[str, list[str]]) -> dict[str, list[str]]:
    """A complaint about a part of the request goes to that part's field."""
    placed = {name: list(messages) for name, messages in errors.items() if name != "request"}
    for complaint in errors.get("request", []):
        field = complaint.place.partition(".")[0] if isinstance(complaint, Located) else "url"
        placed.setdefault(field, []).append(complaint)
    if "inSimulation" in placed:  # The API's own message names the values that a program sends.
        placed["inSimulation"] = [_("This tool can change data. Choose what simulations do with it.")]
    return placed


def argument_fields(values: Json) -> list[Argument]:
    """One for each property of the schema, as far as it can be read."""
    try:
        schema = schema_from(values)
    except InvalidInput:
        return []
    properties = schema.get("properties") if isinstance(schema, dict) else None
    fields = []
    for name, rules in properties.items() if isinstance(properties, dict) else []:
        rules = rules if isinstance(rules, dict) else {}
        choices = rules.get("enum")
        options = [(json.as_text(choice),) * 2 for choice in choices] if isinstance(choices, list) else []
        if rules.get("type") == "boolean":
            options = [("true", _("Yes")), ("false", _("No"))]
        fields.append(Argument(name, f"argument.{name}", rules.get("type"), options))
    return fields


def arguments_from(values: Json) -> Json:
    arguments = {}
    for argument in argument_fields(values):
        if text := values.get(argument.field):
            value = text if argument.type == "string" else _json_or_text(text)
            if argument.type == "array" and not isinstance(value, list):
                value = [part.strip() for part in text.split(",")]
            arguments[argument.name] = value
    return arguments


def pasted_tools(text: str) -> list[Tool]:
    """Reads one definition, several with commas between, a list of them, or a whole request that has `tools`."""
    text = text.strip().removeprefix("```json").strip("`").strip().removesuffix(",")
    pasted = _parsed(text if text.startswith("[") else f"[{text}]", "definitions")
    if len(pasted) == 1 and isinstance(pasted[0], dict):
        pasted = pasted[0].get("tools") or pasted[0].get("functions") or pasted
    if not (pasted and isinstance(pasted, list)):
        raise InvalidInput.of("definitions", _("Paste at least one definition."))
    tools = [_defined_tool(number, definition) for number, definition in enumerate(pasted, 1)]
    return list(_by_name([(tool.name, tool) for tool in tools], "definitions").values())


def _defined_tool(number: int, definition: Any) -> Tool:
    # Chat Completions nests it under `function`, and Responses does not.
    function = definition.get("function", definition) if isinstance(definition, dict) else None
    if not (isinstance(function, dict) and function.get("name")):
        message = _("Definition %(number)s is not a function with a name. Correct it, or leave it out.")
        raise InvalidInput.of("definitions", message % {"number": number})
    # Anthropic and MCP have their own names for the schema. Ignoring those would add a tool with no parameters.
    schema = function.get("parameters") or function.get("input_schema") or function.get("inputSchema")
    tool = {"name": function["name"], "description": function.get("description") or ""}
    try:
        return Tool.model_validate(validated(ToolInput, tool | ({"parameters": schema} if schema else {})))
    except InvalidInput as error:
        raise InvalidInput.of("definitions", f"{str(function['name'])[:64]}: {error.plain_message}") from None


def _by_name(rows: list[tuple[str, Any]], field: str) -> Json:
    named: Json = {}
    for typed, value in rows:
        if not (name := typed.strip()):
            raise InvalidInput.of(field, _("A row has no name. Give it one, or remove it."))
        if name in named:
            raise InvalidInput.of(
                field, _("%(value)r is used more than once. Make each one different.") % {"value": name}
            )
        named[name] = value
    return named


def _as_typed(value: Any, as_json: str) -> str:
    """A text that reads as JSON keeps its quotes, or it would come back as something else."""
    if not isinstance(value, str):
        return as_json
    return json.dumps(value) if _begins_like_json(value) or _json_or_text(value) != value else value


def _begins_like_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "[")) and not text.startswith("{{")


def _parsed(text: str, field: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as fault:
        message = _("This is not valid JSON: %(cause)s") % {"cause": fault}
        if line := getattr(fault, "lineno", None):
            message = _("This is not valid JSON. Check the quotes, commas and brackets near line %(line)s.") % {
                "line": line
            }
        raise InvalidInput.of(field, message) from None


def _as_object(text: str) -> Json:
    value = _json_or_text(text)
    return value if isinstance(value, dict) else {}


def _json_or_text(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return json.loads(text)
    return text
