"""Reads an agent's folder. docs/example.md gives its format."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from django.utils.translation import gettext as _

from raiz.agents.problems import FlowInvalid
from raiz.common.errors import DomainError
from raiz.common.json import Json, loads
from raiz.common.text import encoding_of

CLINIC = Path(__file__).with_name("clinic")


class BadFolder(DomainError):
    code = "INVALID_INPUT"
    status = 400

    def __init__(self, place: Path | str, problem: object) -> None:
        super().__init__(f"{place}: {problem}")


@contextmanager
def blaming(place: Path | str) -> Iterator[None]:
    """An operation's refusal names a field. This adds where in the folder that field is."""
    try:
        yield
    except FlowInvalid as error:
        listed = (f"{problem['nodeId'] or 'flow'}: {problem['message']}" for problem in error.details["problems"])
        raise BadFolder(place, " ".join(listed)) from None
    except DomainError as error:
        raise BadFolder(place, error.message) from None


def read_agent(folder: Path) -> Json:
    """The body of `POST /agents`."""
    path = folder / "agent.yaml"
    fields = _read_yaml(path)
    if not isinstance(fields, dict):
        raise BadFolder(path, _("Write the agent's fields here, one a line, such as `name: My agent`."))
    if misplaced := fields.keys() & {"instructions", "knowledge"}:
        problem = _("Move `%(field)s` out: instructions go in instructions.md, and documents in knowledge/.")
        raise BadFolder(path, problem % {"field": min(misplaced)})
    knowledge = [_read_document(path) for path in sorted(folder.glob("knowledge/*.md"))]
    return fields | {"instructions": _read_text(folder / "instructions.md").strip(), "knowledge": knowledge}


def read_conversations(folder: Path) -> Iterator[tuple[str, Any]]:
    """Each conversation as it is written, after the words that say where it is."""
    for path in sorted(folder.glob("conversations/*.y*ml")):
        written = _read_yaml(path) or []
        if not isinstance(written, list):
            raise BadFolder(path, _("Write a list of conversations here, each beginning with a dash."))
        for number, conversation in enumerate(written, 1):
            yield _("%(file)s, conversation %(number)d") % {"file": path, "number": number}, conversation


def _read_document(path: Path) -> Json:
    heading, _newline, text = _read_text(path).partition("\n")
    if not heading.startswith("# ") or not text.strip():
        raise BadFolder(path, _("Begin the document with `# Its title`, and write its text below."))
    return {"title": heading.removeprefix("# ").strip(), "text": text.strip()}


def _read_yaml(path: Path) -> Any:
    try:
        # Passing through JSON leaves only what the API could have been sent: a YAML date becomes its text.
        return loads(json.dumps(yaml.safe_load(_read_text(path)), default=str))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as fault:
        raise BadFolder(path, _("Correct the YAML: %(cause)s") % {"cause": fault}) from None


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding_of(path.read_bytes()) or "")
    except (UnicodeDecodeError, LookupError):
        raise BadFolder(path, _("Save this file as UTF-8.")) from None
    except OSError as fault:
        problem = _("This file is needed, and cannot be read (%(cause)s).")
        raise BadFolder(path, problem % {"cause": fault.strerror}) from None
