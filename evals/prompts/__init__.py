"""The prompts are Markdown files. Their hash is the prompt version that a run records."""

import hashlib
from functools import cache
from pathlib import Path
from string import Template

from babel import Locale

from raiz.runtime.prompt import PROMPTS as AGENT_PROMPTS

FOLDER = Path(__file__).parent


@cache
def prompt(name: str, language: str = "en") -> str:
    """Only the language is filled in. What users wrote goes to a model as JSON data, never into a prompt."""
    text = (FOLDER / f"{name}.md").read_text("utf-8").strip()
    return Template(text).substitute(language=Locale.parse(language, sep="-").english_name)


@cache
def prompt_version() -> str:
    files = [*sorted(FOLDER.rglob("*.md")), *sorted(AGENT_PROMPTS.glob("*.md"))]
    return hashlib.sha256("\0".join(file.read_text("utf-8") for file in files).encode()).hexdigest()[:12]
