"""Makes the target for some content. Production, the test chat, simulations and replays all get theirs here."""

from datetime import datetime

from raiz.llm.client import Models
from raiz.runtime.content import Content
from raiz.runtime.responder import Responder
from raiz.runtime.tools import ToolSource
from raiz.runtime.transcript import Contact
from raiz.runtime.turn import Target


def make_target(
    content: Content, models: Models, model: str, *, now: datetime | None, contact: Contact, tools: ToolSource
) -> Target:
    """`model` is what the content's alias means. The content decides the kind of target; callers never do."""
    return Responder(content=content, now=now, contact=contact, tools=tools, models=models, model=model)
