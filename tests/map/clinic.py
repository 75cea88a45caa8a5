"""Real conversations through the factories' flow, and a judge that blames the messages that hold BAD."""

import json

from tests.factories import bot, contact, make_conversation
from tests.scripted_model import BAD

CRITERIA = [{"key": "hallucination"}, {"key": "relevance"}]
REASON = "Dio un precio que no está en sus documentos."


def go(node, **result):
    return {"name": "go_to", "arguments": {"node": node}, "result": result or {"status": "Moved."}}


def booking(offer="Hay cupo el jueves."):
    search = {"name": "buscar_cupos", "arguments": {}, "result": {}}
    return [
        contact("Hola"),
        bot("¿Qué necesitas?", nodeId="saludo", endNodeId="saludo"),
        contact("Una cita"),
        bot(offer, nodeId="saludo", endNodeId="agendar", toolCalls=[go("agendar"), search]),
        contact("Gracias"),
        bot("Listo.", nodeId="agendar", endNodeId="fin", toolCalls=[go("fin")]),
    ]


def add_closed(actor, agent, messages, times=1, **fields):
    closed = {"status": "closed", "closeReason": "resolved"} | fields
    return [make_conversation(actor, agent, messages, **closed) for _ in range(times)]


def judge(request, reason=REASON):
    material = json.loads(request["messages"][-1]["content"])
    if "transcript" not in material:
        return None
    bad = [message["n"] for message in material["transcript"] if BAD in (message.get("agent") or "")]
    fine = {"reason": "Respondió bien.", "evidence": [1, 2], "score": 100}
    return {"hallucination": {"reason": reason, "evidence": bad, "score": 0} if bad else fine, "relevance": fine}
