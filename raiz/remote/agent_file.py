"""An agent as a file for git: JSON, or YAML, whose line-by-line prompts make better diffs."""

import json
from pathlib import Path

import yaml
from pydantic.alias_generators import to_camel

from raiz.common.json import Json
from raiz.remote.client import CouldNotTell
from raiz.runtime.content import Content

CONTENT_FIELDS = [to_camel(name) for name in Content.model_fields]
OTHER_FIELDS = ["name", "layout"]


class BlockDumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


BlockDumper.add_representer(str, BlockDumper.represent_str)


def write(path: Path, agent: Json) -> None:
    fields = {name: agent[name] for name in ["name", *CONTENT_FIELDS, "layout"]}
    if _is_yaml(path):
        text = yaml.dump(fields, Dumper=BlockDumper, allow_unicode=True, sort_keys=False, width=120)
    else:
        text = json.dumps(fields, ensure_ascii=False, indent=2) + "\n"
    path.write_text(text, "utf-8")


def read(path: Path) -> tuple[Json, Json]:
    """The content, and the rest. An unknown field counts as content, so that the server refuses it."""
    try:
        parsed = yaml.safe_load(path.read_bytes()) if _is_yaml(path) else json.loads(path.read_bytes())
        fields = json.loads(json.dumps(parsed, allow_nan=False))
    except (ValueError, TypeError, RecursionError, yaml.YAMLError) as fault:
        raise CouldNotTell(f"Cannot read {path}: {fault}") from None
    if not isinstance(fields, dict):
        raise CouldNotTell(f"{path} must hold the agent's fields, such as instructions.")
    rest = {name: fields.pop(name) for name in OTHER_FIELDS if name in fields}
    return fields, rest


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")
