import json

import pytest

from tests.edge import call
from tests.factories import make_agent, make_written_case

INSTRUCTIONS = "Agendas citas por WhatsApp.\n- Sé breve.\n- Ofrece siempre una cita."
URGENT = {"why": "Faltaba la regla.", "place": "instructions", "old": "", "new": "- Ante una urgencia, remite al 123."}
PRICES = {"why": "Era vaga.", "place": "instructions", "old": "Sé breve.", "new": "Sé breve, y niega descuentos."}


def follows_its_rules(request):
    """An agent that does right only where it has the rule."""
    system, said = request["messages"][0]["content"], json.dumps(request["messages"][1:], ensure_ascii=False)
    if "nunca saludes" in system and "hola" in said:
        return "Dime."
    if "duele" in said and "remite al 123" in system:
        return "Llama al 123."
    if "rebaja" in said and "niega descuentos" in system:
        return "No puedo."
    return "Bienvenido, hay cita."


def writes(model, *rounds):
    """Each round is a list of edits, and the last repeats. Other calls to the judge get its usual answer."""
    left = list(rounds)

    def answer(request):
        if is_writing(request):
            return {"edits": left.pop(0) if len(left) > 1 else left[0], "note": ""}
        return None

    model.judge = answer


def is_writing(request):
    return "You mend the instructions" in request["messages"][0]["content"]


def read_by_writer(model):
    return [json.dumps(one["messages"], ensure_ascii=False) for one in model.requests if is_writing(one)]


def start(actor, agent, **fields):
    return call("improvements.create", actor, agentId=agent.id, confirmCost=True, **fields)


@pytest.fixture
def agent(editor):
    return make_agent(editor, instructions=INSTRUCTIONS, settings={"evalGate": True})


@pytest.fixture
def case(editor, agent, model):
    """`case("me duele", says="123")` keeps a written case, which code alone decides."""
    model.agent = follows_its_rules
    return lambda said, says: make_written_case(editor, agent, said, name=said, checks=[{"says": says}])


@pytest.fixture
def improved(work, editor, agent, model, case):
    case("me duele el pecho", "123"), case("quiero una rebaja", "No puedo"), case("hola", "Bienvenido")
    writes(model, [URGENT, PRICES])
    return work(start(editor, agent))
