"""Small changes to an agent's texts. Each names a passage, so it can be applied alone, and to a draft that moved on."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from raiz.common.json import Json
from raiz.runtime.content import Content

INSTRUCTIONS = "instructions"


class Fit(StrEnum):
    READY = "ready"
    APPLIED = "applied"
    CONFLICT = "conflict"  # Its passage has changed, is there twice, or went with its skill or step.


@dataclass(frozen=True)
class Edit:
    place: str  # `instructions`, `skill:NAME` or `step:ID`.
    old: str  # Empty to add at the end.
    new: str  # Empty to remove.
    why: str = ""

    def fit(self, texts: dict[str, str]) -> Fit:
        text = texts.get(self.place)
        if text is None:
            return Fit.CONFLICT
        if self.new in text and (self.old in self.new or self.old not in text):
            return Fit.APPLIED
        return Fit.READY if not self.old or 0 <= text.find(self.old) == text.rfind(self.old) else Fit.CONFLICT

    def overlaps(self, other: "Edit", texts: dict[str, str]) -> bool:
        """Both must be ready."""
        if self.place != other.place or not (self.old and other.old):
            return False
        start, other_start = (texts[self.place].find(edit.old) for edit in (self, other))
        return start < other_start + len(other.old) and other_start < start + len(self.old)


def texts_of(content: Content) -> dict[str, str]:
    """What an edit may change, by place."""
    fields = content.model_dump(include={"instructions", "skills", "flow"})
    return {place: part["instructions"] for place, part in _parts(fields).items()}


def edited(content: Content, edits: Iterable[Edit]) -> Content:
    """The edits must be ready, and must not overlap."""
    fields, texts = content.fields(), texts_of(content)
    parts = _parts(fields)
    # From the end backwards, so that no edit moves another's passage. Additions come last, in their order.
    for edit in sorted(edits, key=lambda edit: -texts[edit.place].find(edit.old) if edit.old else 1):
        text, start = parts[edit.place]["instructions"], texts[edit.place].find(edit.old)
        if edit.old:
            text = text[:start] + edit.new + text[start + len(edit.old) :]
        else:
            text += edit.new if not text or text.endswith("\n") else f"\n{edit.new}"
        parts[edit.place]["instructions"] = text
    return Content.model_validate(fields)


def _parts(fields: Json) -> dict[str, Json]:
    """Skills that share a name cannot be told apart, so they are left alone."""
    names = [skill["name"] for skill in fields["skills"]]
    nodes = fields["flow"]["nodes"] if fields["flow"] else []
    return {
        INSTRUCTIONS: fields,
        **{f"skill:{skill['name']}": skill for skill in fields["skills"] if names.count(skill["name"]) == 1},
        **{f"step:{node['id']}": node for node in nodes if node["type"] == "step"},
    }
