from django import template

from raiz.agents import labels
from raiz.agents.models import DraftEdit
from raiz.agents.operations.resources import mark_of
from raiz.agents.outline import differences, outline
from raiz.agents.problems import draft_problems
from raiz.common.json import Json
from raiz.runtime.content import Flow, Node

register = template.Library()

register.simple_tag(differences)
register.simple_tag(draft_problems)
register.simple_tag(outline)
register.filter(mark_of)


@register.filter
def kind_of(node: Node) -> str:
    kind = labels.NODE_TYPES[node.type]
    return f"{kind} · {labels.OUTCOMES[node.outcome]}" if node.type == "end" else str(kind)


@register.filter
def label_in(node_id: str, flow: Flow | None) -> str:
    node = flow.node(node_id) if flow else None
    return (node.label if node else "") or node_id


@register.filter
def action_of(edit: DraftEdit) -> str:
    return str(labels.DRAFT_ACTIONS[edit.action])


@register.filter
def pieces_of(edit: DraftEdit) -> str:
    """The names of the first few things that it changed."""
    names = (title or str(labels.FIELDS.get(field, labels.FIELDS["flow"])) for field, title in edit.titles.values())
    return ", ".join(list(dict.fromkeys(names))[:8])


@register.simple_tag
def board_data(flow: Flow | None, layout: Json) -> Json:
    words = {"types": labels.NODE_TYPES, "outcomes": labels.OUTCOMES}
    return {"flow": flow.model_dump() if flow else None, "layout": layout, "words": words}
