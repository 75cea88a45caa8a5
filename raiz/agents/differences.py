"""The difference between two contents, part by part."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from django.utils.translation import gettext as _

from raiz.agents.outline import Part, outline
from raiz.runtime.content import Content


class ChangedText(NamedTuple):
    label: str
    before: str
    after: str


@dataclass(frozen=True)
class Difference:
    change: Literal["added", "removed", "changed"]
    part: Part
    texts: list[ChangedText]


def differences(before: Content, after: Content) -> list[Difference]:
    """Empty only when the two contents have the same hash."""
    if before.sha256 == after.sha256:
        return []
    old, new = ({part.key: part for part in outline(content)} for content in (before, after))
    found = [
        Difference("changed" if key in old else "added", part, _changed_texts(old.get(key), part))
        for key, part in new.items()
        if key not in old or _changed_texts(old[key], part)
    ]
    found += [Difference("removed", part, _changed_texts(part, None)) for key, part in old.items() if key not in new]
    rest = Part(("rest",), "arrow-up-down", "", _("The order of its parts, or a detail that is not shown"), {})
    return found or [Difference("changed", rest, [])]


def _changed_texts(old: Part | None, new: Part | None) -> list[ChangedText]:
    before, after = (part.texts if part else {} for part in (old, new))
    texts = (ChangedText(label, before.get(label, ""), after.get(label, "")) for label in before | after)
    return [text for text in texts if text.before != text.after]
