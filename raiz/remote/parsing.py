"""Reads one YAML or JSON file as people type it, within bounds, into values that the API could be sent.

YAML guesses a type from how a value looks, so `no`, `9:00` and `0123` would become false, 540 and 83. Here a value is
text wherever a JSON Schema asks for text. Elsewhere it is text unless JSON spells a number, a flag or null that way.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from raiz.common.json import MAX_DEPTH, Json, check
from raiz.common.text import encoding_of

MAX_BYTES = 10 * 2**20
MAX_ALIASED = 2_000_000  # The characters that a file's aliases may stand for, with `VALUE_WEIGHT` more for each value.
VALUE_WEIGHT = 10
YAML_SUFFIXES = (".yaml", ".yml")

Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
STANDARD_TAG = "tag:yaml.org,2002:"
KNOWN_TAGS = {None, "!", *(STANDARD_TAG + name for name in ("str", "int", "float", "bool", "null", "seq", "map"))}
NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d\d0")  # A price of 65.000 must not become 65.0.
LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
HOUSE_NUMBER = re.compile(r"\s+#\s?\d")


class BadFile(Exception):
    """Each line of its message names a place in an agent's files, and what to correct there."""

    @classmethod
    def at(cls, place: Path | str, problem: object) -> "BadFile":
        return cls(f"{place}: {problem}")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise BadFile.at(path, f"This file is larger than {MAX_BYTES // 2**20} MB. Split it.")
        return with_plain_newlines(data.decode(encoding_of(data) or ""))
    except (UnicodeDecodeError, LookupError):
        raise BadFile.at(path, "Save this file as UTF-8.") from None
    except OSError as fault:
        raise BadFile.at(path, f"This file is needed, and cannot be read ({fault.strerror}).") from None


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_values(path: Path, schema: Json | None = None, tools: Mapping[str, Json] | None = None) -> Any:
    """`tools` has each tool's parameters, which are the schema of the `arguments` beside that tool's `name`."""
    text, is_yaml = read_text(path), path.suffix.lower() in YAML_SUFFIXES
    try:
        if is_yaml:
            _require_bounds(text)
            root = yaml.compose(text, Loader)
            values = root and _Reading(text, schema or {}, tools or {}).value(root, schema or {}, 0)
        else:
            values = json.loads(text, object_pairs_hook=_without_repeats)
        check(values, 0)
    except yaml.MarkedYAMLError as fault:
        place = f"{path}, line {fault.problem_mark.line + 1}" if fault.problem_mark else path
        advice = "" if isinstance(fault, _Mistake) else ". A text that holds `: ` or begins with a sign needs quotes."
        raise BadFile.at(
            place, f"Correct the YAML: {', '.join(filter(None, [fault.context, fault.problem]))}{advice}"
        ) from None
    except (yaml.YAMLError, ValueError, RecursionError) as fault:
        raise BadFile.at(path, f"Correct the {'YAML' if is_yaml else 'JSON'}: {fault}") from None
    return values


class _Mistake(yaml.MarkedYAMLError):
    def __init__(self, where: Any, problem: str) -> None:
        super().__init__(problem=problem, problem_mark=where.start_mark)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    if repeated := [name for name, count in Counter(name for name, _value in pairs).items() if count > 1]:
        raise ValueError(f"`{repeated[0]}` is given twice. Keep one.")
    return dict(pairs)


def _require_bounds(text: str) -> None:
    """Measures the file with its aliases filled in, without filling them in or recursing."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    size = aliased = 0
    for event in yaml.parse(text, Loader):
        if getattr(event, "tag", None) not in KNOWN_TAGS:
            raise _Mistake(event, "tags are not read. Put a text that begins with ! in quotes.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in sizes:
                raise _Mistake(event, "no anchor above has this name. Put a text that begins with * in quotes.")
            size, aliased = size + sizes[event.anchor], aliased + sizes[event.anchor]
            if aliased > MAX_ALIASED:
                raise _Mistake(event, f"its aliases stand for more than {MAX_ALIASED:,} characters.")
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = VALUE_WEIGHT + len(event.value)
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += VALUE_WEIGHT
            if len(opened) > MAX_DEPTH:
                raise _Mistake(event, f"it nests deeper than {MAX_DEPTH} levels.")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = size - before


class _Reading:
    def __init__(self, text: str, schema: Json, tools: Mapping[str, Json]) -> None:
        self.lines, self.definitions, self.tools = LINE_BREAK.split(text), schema.get("$defs", {}), tools

    def value(self, node: yaml.Node, schema: object, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise _Mistake(node, f"it nests deeper than {MAX_DEPTH} levels.")
        shape = {name: rule for choice in self._choices(schema) for name, rule in choice.items()}
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node, shape.get("type"))
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, shape.get("items"), depth + 1) for item in node.value]
        fields, rules = self._fields(node, depth), dict(shape.get("properties", {}))
        if "arguments" in fields and isinstance(name := fields.get("name"), yaml.ScalarNode):
            rules["arguments"] = self.tools.get(name.value)
        others = shape.get("additionalProperties")
        return {name: self.value(inner, rules.get(name, others), depth + 1) for name, inner in fields.items()}

    def _choices(self, schema: object) -> Iterator[Json]:
        """A schema and those that it refers to. Being allowed to be null says nothing about how to read a value."""
        if isinstance(schema, dict) and schema.get("type") != "null":
            yield schema
            yield from self._choices(self.definitions.get(str(schema.get("$ref")).rpartition("/")[2]))
            for name in ("allOf", "anyOf", "oneOf"):
                for choice in schema[name] if isinstance(schema.get(name), list) else []:
                    yield from self._choices(choice)

    def _fields(self, node: yaml.Node, depth: int) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode) or depth > MAX_DEPTH:
            raise _Mistake(node, "`<<` takes the alias of some fields.")
        merged: dict[str, yaml.Node] = {}
        own: dict[str, yaml.Node] = {}
        for name, inner in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise _Mistake(name, "a field's name must be a word. Put a text that begins with { or [ in quotes.")
            if name.tag == STANDARD_TAG + "merge":
                for source in inner.value if isinstance(inner, yaml.SequenceNode) else [inner]:
                    merged = self._fields(source, depth + 1) | merged
            elif name.value in own:
                raise _Mistake(name, f"`{name.value}` is given twice. Keep one, or begin the second with a dash.")
            else:
                own[name.value] = inner
        return merged | own

    def _scalar(self, node: yaml.ScalarNode, wanted: object) -> Any:
        text, kind, end = node.value, node.tag.removeprefix(STANDARD_TAG), node.end_mark
        if kind == "null":
            return None
        if kind == "str" and not node.style and HOUSE_NUMBER.match(self.lines[end.line], end.column):
            raise _Mistake(node, "# begins a comment, which would cut this text short. Put the text in quotes.")
        if wanted in ("string", ["string", "null"]):
            return text
        if kind == "bool" and (wanted in ("boolean", ["boolean", "null"]) or text.lower() in ("true", "false")):
            return text.lower() in ("true", "yes", "on")
        if kind in ("int", "float") and NUMBER.fullmatch(text) and not THOUSANDS.fullmatch(text):
            return json.loads(text)
        return text
