"""What an open canvas reads and saves.

A save is accepted only if the tab has seen the latest state, which `stamp` names. Otherwise the tab gets that state,
merges it with its own edits, and saves again. So nothing is overwritten unseen.
"""

import hashlib
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal

from django.db import transaction
from django.utils import timezone

from raiz.agents.history import Action
from raiz.agents.models import Agent, Draft, OpenCanvas
from raiz.agents.operations.agents import lock_agent
from raiz.agents.operations.drafts import write_draft
from raiz.common import json
from raiz.common.access import Actor, Scope, needs
from raiz.common.json import Json
from raiz.common.lookups import found

NOTED_EVERY = timedelta(seconds=4)
GONE_AFTER = timedelta(seconds=12)
FORGOTTEN_AFTER = timedelta(days=7)


@dataclass(frozen=True)
class CanvasSave:
    tab: str
    number: int  # Counts the tab's saves.
    stamp: str
    content: Json = field(default_factory=dict)  # Fields of the content, named as in the API.
    name: str | None = None
    layout: Json | None = None
    keeping: Literal["", "draft", "live"] = ""  # Which side of the draft's conflicts with live stays.
    overwrites: bool = False  # The editor chose their own side of a clash with somebody else.


@dataclass(frozen=True)
class CanvasState:
    agent: Agent
    last_save: int = 0  # The number of the latest save that was accepted from the tab that asks.

    @property
    def stamp(self) -> str:
        """Changes with the agent, its draft or its layout. Moving a card changes no version."""
        places = sorted((node, float(place["x"]), float(place["y"])) for node, place in self.agent.layout.items())
        layout = hashlib.sha256(json.dumps(places).encode()).hexdigest()[:16]
        return f"{self.agent.version}-{self.agent.draft.version}-{layout}"


@needs(Scope.READ_AGENTS)
def read_canvas(actor: Actor, agent_id: str, tab: str, stamp: str = "") -> CanvasState | None:
    """None while the tab's `stamp` is still the latest, which is found out without reading any content."""
    agents = Agent.objects.filter(workspace=actor.workspace).select_related("draft")
    agent = found(agents.only("version", "layout", "draft__version"), agent_id)
    if stamp == CanvasState(agent).stamp:
        return None
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        agent.draft = Draft.objects.get(agent=agent)  # Read under the lock, to be of the same moment.
        last_save = agent.open_canvases.filter(user=actor.user, tab=tab).values_list("last_save", flat=True).first()
        return CanvasState(agent, last_save or 0)


@needs(Scope.WRITE_AGENTS)
def save_canvas(actor: Actor, agent_id: str, save: CanvasSave) -> CanvasState:
    """The answer's `last_save` is this save's number if it was accepted."""
    with transaction.atomic():
        agent = lock_agent(actor, agent_id)
        tab = agent.open_canvases.get_or_create(user=actor.user, tab=save.tab)[0]
        if save.stamp != CanvasState(agent).stamp:
            return CanvasState(agent, tab.last_save)
        if save.keeping:
            kept = (agent.draft.content if save.keeping == "draft" else agent.content).fields()
            settled = {name: kept[name] for name in agent.draft.conflicts}
            write_draft(actor, agent, settled, Action.DISCARDED if save.keeping == "live" else Action.SAVED)
        if save.content:
            action = Action.OVERWROTE if save.overwrites else Action.TYPED
            write_draft(actor, agent, save.content, action, settles_conflicts=False)
        if save.name and save.name != agent.name:
            agent.name, agent.version, agent.updated_at = save.name, agent.version + 1, timezone.now()
        if save.layout is not None:
            agent.layout = save.layout
        agent.save()
        tab.last_save, tab.seen_at = save.number, timezone.now()
        tab.save()
        return CanvasState(agent, tab.last_save)


@needs(Scope.READ_AGENTS)
def note_presence(actor: Actor, agent_id: str, tab: str) -> list[str]:
    """Say that this tab is open, and return the names of the other members whose tabs are."""
    agent, now = found(Agent.objects.filter(workspace=actor.workspace).only("id"), agent_id), timezone.now()
    if not agent.open_canvases.filter(user=actor.user, tab=tab, seen_at__gt=now - NOTED_EVERY).exists():
        with transaction.atomic():
            lock_agent(actor, agent_id)
            agent.open_canvases.update_or_create(user=actor.user, tab=tab, defaults={"seen_at": now})
            agent.open_canvases.filter(seen_at__lt=now - FORGOTTEN_AFTER).delete()
    others = OpenCanvas.objects.filter(agent=agent, seen_at__gt=now - GONE_AFTER).exclude(user=actor.user)
    return sorted({other.user.name for other in others.select_related("user")})
