import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe

register = template.Library()

# Matching is quadratic, so a longer change is shown as removed and added whole.
MAX_PIECES_MATCHED = 2000


@register.simple_tag
def text_diff(before: str | None, after: str | None) -> str:
    """The two texts as one, with <del> and <ins>: line by line, and word by word within changed lines."""
    parts: list[tuple[str, str]] = []
    for old, new in _aligned((before or "").splitlines(keepends=True), (after or "").splitlines(keepends=True)):
        parts += [(old, new)] if old == new else _aligned(_words(old), _words(new))
    return mark_safe(
        "".join(escape(old) if old == new else _marked("del", old) + _marked("ins", new) for old, new in parts)
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\S+ *|\s", text)


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    if min(len(old), len(new)) > MAX_PIECES_MATCHED:
        yield "".join(old), "".join(new)
        return
    for _kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield "".join(old[old_start:old_end]), "".join(new[new_start:new_end])


def _marked(tag: str, text: str) -> str:
    return format_html("<{0}>{1}</{0}>", tag, text) if text else ""
