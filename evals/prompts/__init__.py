"""The prompts are Markdown files. A run records the hashes of those that it uses."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from string import Template

from babel import Locale

from raiz.runtime.prompt import PROMPTS as AGENT_PROMPTS

FOLDER = Path(__file__).parent
AGENT = "agent"  # What the runtime tells every agent, ahead of its instructions.


@cache
def prompt(name: str, language: str = "en") -> str:
    """Only the language is filled in. What users wrote goes to a model as JSON data, never into a prompt."""
    text = _file(name).read_text("utf-8").strip()
    return Template(text).substitute(language=Locale.parse(language, sep="-").english_name)


def prompt_hashes(names: Iterable[str]) -> dict[str, str]:
    """A name that an upgrade has removed is left out."""
    return {name: _digest(_file(name).read_text("utf-8")) for name in names if _file(name).exists()}


def prompt_version(hashes: Mapping[str, str]) -> str:
    return _digest(repr(sorted(hashes.items())))


def _file(name: str) -> Path:
    return (AGENT_PROMPTS if name == AGENT else FOLDER) / f"{name}.md"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
