import asyncio
import json
from datetime import UTC, datetime

import pytest

from raiz.llm.calls import ModelSays, ToolRequest
from raiz.runtime.content import Content
from raiz.runtime.integrations import Integrations
from raiz.runtime.target import make_target
from raiz.runtime.transcript import Contact, Said
from tests.scripted_model import Calls

NOW = datetime(2025, 3, 14, 15, 0, tzinfo=UTC)
ANA = Contact("cnv_1", "+573001234567", "Ana Ruiz")
SAMPLES = Integrations({}, (), simulating=True)


class Script:
    """A model that gives these answers in turn, and then repeats the last."""

    def turn_timeout_for(self, model):
        return 5

    def __init__(self, *answers):
        self.answers, self.calls = list(answers), []

    async def complete(self, call, allowance):
        self.calls.append(call)
        answer = self.answers.pop(0) if self.answers[1:] else self.answers[0]
        if isinstance(answer, Calls):
            arguments = answer.arguments if isinstance(answer.arguments, str) else json.dumps(answer.arguments)
            return ModelSays("", [ToolRequest("1", answer.name, arguments)])
        return answer if isinstance(answer, ModelSays) else ModelSays(answer)


@pytest.fixture
def take_turn():
    """Returns the turn, and the calls that the model got."""

    def take(*answers, history=None, now=NOW, node_id=None, tools=None, contact=ANA, **content):
        script = Script(*answers)
        content = Content.model_validate({"instructions": "Agendas citas.", **content})
        agent = make_target(content, script, "agent", now=now, contact=contact, tools=tools or SAMPLES)
        turn = agent.take_turn(history or [Said("contact", "Hola")], node_id)
        return asyncio.run(turn), script.calls

    return take
