"""Makes the target for some content. Production, the test chat, simulations and replays all get theirs here."""

from datetime import datetime

from raiz.llm.client import Models
from raiz.runtime.content import Content
from raiz.runtime.deployments import Deployments
from raiz.runtime.endpoint import DeployedAgent
from raiz.runtime.responder import Responder
from raiz.runtime.tools import ToolSource
from raiz.runtime.transcript import Contact
from raiz.runtime.turn import Target


def make_target(
    content: Content,
    models: Models,
    model: str,
    *,
    now: datetime | None,
    contact: Contact,
    tools: ToolSource,
    deployments: Deployments | None = None,
) -> Target:
    """`model` is what the content's alias means. The content decides the kind of target; callers never do."""
    if content.endpoint:
        assert deployments, "Only a test is handed a line to a deployment."
        return DeployedAgent(content, now, contact, tools, content.endpoint, deployments)
    return Responder(content=content, now=now, contact=contact, tools=tools, models=models, model=model)
