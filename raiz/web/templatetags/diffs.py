import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.utils.translation import ngettext

register = template.Library()

# Matching is quadratic, so a longer change is shown as removed and added whole.
MAX_PIECES_MATCHED = 2000
CONTEXT_LINES = 1
MIN_LINES_FOLDED = 4


@register.simple_tag
def text_diff(before: str | None, after: str | None) -> str:
    """The two texts as one, with <del> and <ins>: line by line, and word by word within changed lines."""
    blocks = list(_aligned((before or "").splitlines(keepends=True), (after or "").splitlines(keepends=True)))
    return mark_safe(
        "".join(
            _folded(old, is_first=place == 0, is_last=place == len(blocks) - 1) if old == new else _changed(old, new)
            for place, (old, new) in enumerate(blocks)
        )
    )


def _changed(before: str, after: str) -> str:
    parts = _aligned(_words(before), _words(after))
    return "".join(escape(old) if old == new else _replaced(old, new) for old, new in parts)


def _replaced(old: str, new: str) -> str:
    """A word is matched with its spaces, so one that only gained or lost a space gets here too, and stays unmarked."""
    word = re.split(r"\s", old)[0]
    same = word if re.split(r"\s", new)[0] == word else ""
    return escape(same) + _marked("del", old.removeprefix(same)) + _marked("ins", new.removeprefix(same))


def _folded(text: str, *, is_first: bool, is_last: bool) -> str:
    """Lines that are far from any change are folded, or a long text would hide its one new sentence."""
    lines = text.splitlines(keepends=True)
    start, end = 0 if is_first else CONTEXT_LINES, len(lines) - (0 if is_last else CONTEXT_LINES)
    if (count := end - start) < MIN_LINES_FOLDED:
        return escape(text)
    label = ngettext("%(count)s unchanged line", "%(count)s unchanged lines", count) % {"count": count}
    above, hidden, below = map("".join, (lines[:start], lines[start:end], lines[end:]))
    return format_html("{}<details><summary>{}</summary>{}</details>{}", above, label, hidden, below)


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
