"""The draft's history. Each entry keeps only the pieces that a change replaced: a field, a node, a document.

So a line changed in one document costs that document, not all the knowledge, and bringing an entry back leaves
everything else in the draft as it is.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

from django.utils import timezone

from raiz.agents.models import Agent, DraftEdit, StoredDocument
from raiz.common import json
from raiz.common.access import Actor
from raiz.common.json import Json
from raiz.runtime.content import Content, Document, same_json
from raiz.workspaces.models import Notification

MOST_ENTRIES = 200
MOST_BYTES = 30 * 2**20
TYPING_TIME = timedelta(minutes=5)  # For this long, one person's typing goes into the same entry.
TYPO_LENGTH = 40  # Deleting more characters than this at once starts a new entry.
WORK_REPLACED = "draft_replaced"  # A kind of notification.

# The fields that tell one item of a list from another.
IDENTITIES = {
    "skills": ("name",),
    "integrationSkills": ("name",),
    "knowledge": ("title",),
    "nodes": ("id",),
    "edges": ("from", "to"),
}

Action = DraftEdit.Action


class Piece(NamedTuple):
    field: str  # A field of the content, or `nodes` or `edges`.
    position: int
    value: Any


def record(actor: Actor, agent: Agent, before: Content, after: Content, action: Action) -> None:
    """Keep what a change to the draft replaced. The caller holds the agent's lock."""
    old, new = _pieces(before), _pieces(after)
    changed = [key for key in old | new if not _is_same(old.get(key), new.get(key))]
    if not changed:
        return
    edit = _add(actor, agent, action, changed, old, new)
    if action not in (Action.TYPED, Action.SAVED):
        live = _pieces(agent.content)
        _tell_authors(actor, agent, edit.id, {key for key in changed if not _is_same(old.get(key), live.get(key))})
    _trim(agent)


def brought_back(content: Content, edit: DraftEdit) -> Content:
    """The content with each piece that the entry replaced back in its place, and without those that it added."""
    kept = [piece for key, piece in _pieces(content).items() if key not in edit.replaced]
    back = sorted(
        (_whole(edit, Piece(*piece)) for piece in edit.replaced.values() if piece), key=lambda piece: piece.position
    )
    fields: Json = {name: [] for name in IDENTITIES}
    for piece in kept + back:
        if piece.field in IDENTITIES:
            fields[piece.field].insert(piece.position, piece.value)
        else:
            fields[piece.field] = piece.value
    lists = {name: fields.pop(name) for name in ("nodes", "edges")}
    if fields["flow"] is not None or lists["nodes"]:
        fields["flow"] = {"start": fields["flow"] or "", **lists}
    return Content.model_validate(fields)


def _pieces(content: Content) -> dict[str, Piece]:
    """By a key that is the same in any content. Items that share an identity are told apart by their order."""
    seen: Counter[tuple[str, ...]] = Counter()
    pieces = {}
    for piece in _split(content):
        identity = (piece.field, *(piece.value[name] for name in IDENTITIES.get(piece.field, ())))
        pieces[json.dumps([*identity, seen[identity]])] = piece
        seen[identity] += 1
    return pieces


def _split(content: Content) -> Iterator[Piece]:
    fields = content.fields()
    if flow := fields["flow"]:  # The flow's own piece is where it starts.
        fields |= {"flow": flow["start"], "nodes": flow["nodes"], "edges": flow["edges"]}
    for name, value in fields.items():
        for position, item in enumerate(value if name in IDENTITIES else [value]):
            yield Piece(name, position, item)


def _is_same(one: Piece | None, other: Piece | None) -> bool:
    return same_json(one.value, other.value) if one and other else one is other


def _add(
    actor: Actor, agent: Agent, action: Action, changed: list[str], old: dict[str, Piece], new: dict[str, Piece]
) -> DraftEdit:
    edit = _ongoing(actor, agent, changed, old, new) if action == Action.TYPED else None
    edit = edit or DraftEdit(agent=agent, action=action, created_by=actor.name, user=actor.user, titles={}, replaced={})
    for key in changed:
        piece = new.get(key) or old[key]
        edit.replaced.setdefault(key, _without_copy(agent, old.get(key)))
        edit.titles[key] = [piece.field, _title(piece)]
    edit.number, edit.size = agent.draft.version, len(json.dumps(edit.replaced).encode())
    edit.save()
    return edit


def _without_copy(agent: Agent, piece: Piece | None) -> Piece | None:
    """A document that a version or a run has already stored is only referred to."""
    if piece and piece.field == "knowledge":
        reference = StoredDocument.reference_to(Document(**piece.value))
        if agent.documents.filter(sha256=reference["sha256"]).exists():
            return piece._replace(value=reference)
    return piece


def _whole(edit: DraftEdit, piece: Piece) -> Piece:
    if piece.field == "knowledge" and "sha256" in piece.value:
        return piece._replace(value=StoredDocument.resolve(edit.agent_id, [piece.value])[0])
    return piece


def _title(piece: Piece) -> str:
    if piece.field not in IDENTITIES:
        return ""
    names = (piece.value.get(name) for name in ("label", "name", "title", "condition", "id"))
    return next(filter(None, names), "")[:80]


def _ongoing(
    actor: Actor, agent: Agent, changed: list[str], old: dict[str, Piece], new: dict[str, Piece]
) -> DraftEdit | None:
    """This person's latest entry, if the change can join it without losing any text worth bringing back."""
    recent = agent.draft_edits.filter(created_at__gt=timezone.now() - TYPING_TIME).defer("replaced").order_by("-number")
    for edit in recent:
        touched = [key for key in changed if key in edit.titles]
        if edit.user_id == (actor.user and actor.user.pk):
            is_typing = edit.action == Action.TYPED and not any(_erases(old.get(key), new.get(key)) for key in touched)
            return edit if is_typing else None
        if touched:
            break
    return None


def _erases(old: Piece | None, new: Piece | None) -> bool:
    if old is None or new is None:
        return old is not None
    before, after = (json.dumps(piece.value) for piece in (old, new))
    same_start = _same_start(before, after)
    same_end = _same_start(before[same_start:][::-1], after[same_start:][::-1])
    return len(before) - same_start - same_end > TYPO_LENGTH


def _same_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _tell_authors(actor: Actor, agent: Agent, edit_id: str, lost: set[str]) -> None:
    """Notify whoever last changed each of these pieces."""
    authors = set()
    for user_id, titles in agent.draft_edits.exclude(pk=edit_id).order_by("-number").values_list("user", "titles"):
        if lost & titles.keys():
            authors.add(user_id)
            lost = lost - titles.keys()
    facts = {"agentId": agent.id, "agentName": agent.name, "editId": edit_id, "by": actor.name}
    for user_id in authors - {None, actor.user and actor.user.pk}:
        Notification.objects.create(user_id=user_id, kind=WORK_REPLACED, facts=facts)


def _trim(agent: Agent) -> None:
    """The newest entry stays, whatever its size."""
    rows = list(agent.draft_edits.order_by("-number").values_list("number", "size"))
    fitting = sum(total <= MOST_BYTES for total in accumulate(size for _, size in rows[:MOST_ENTRIES]))
    if len(rows) > max(fitting, 1):
        agent.draft_edits.filter(number__lte=rows[max(fitting, 1)][0]).delete()
