"""Things that many tests need, made through the same operations that users call."""

from evals.cases.operations import record_feedback, update_case, write_case
from evals.cases.serializers import CaseChanges, FeedbackInput, WrittenInput
from raiz.common.ids import new_id
from raiz.web.serializers import validated
from raiz.workspaces.models import Membership, User
from tests.edge import call

EXPECTATION = "Ofrecer otra sede cuando la pedida no tiene cupos."
SLOTS_TOOL = {
    "name": "buscar_cupos",
    "description": "Cupos libres",
    "parameters": {"type": "object", "properties": {"sede": {"type": "string"}}},
    "sampleResult": {"cupos": ["jueves 9:00"]},
}
FLOW = {
    "start": "saludo",
    "nodes": [
        {"id": "saludo", "type": "step", "label": "Saludo", "instructions": "Pregunta qué necesita."},
        {"id": "agendar", "type": "step", "label": "Agendar", "instructions": "Busca un cupo y confírmalo."},
        {"id": "fin", "type": "end", "label": "Cita agendada", "outcome": "resolved"},
        {"id": "persona", "type": "handoff", "label": "Recepción"},
    ],
    "edges": [
        {"from": "saludo", "to": "agendar", "condition": "Quiere una cita"},
        {"from": "saludo", "to": "persona", "condition": "Describe una urgencia"},
        {"from": "agendar", "to": "fin", "condition": "La cita quedó confirmada"},
    ],
}


def make_member(workspace, role):
    user = User.objects.create(email=f"{new_id(role)}@example.com", name=role.title())
    return Membership.objects.create(workspace=workspace, user=user, role=role).actor


def contact(text, **fields):
    return {"role": "contact", "text": text, **fields}


def bot(text, **fields):
    return {"role": "agent", "text": text, **fields}


def team(text, **fields):
    return {"role": "team", "text": text, **fields}


def make_agent(actor, **fields):
    return call("agents.create", actor, **{"name": "Citas", "instructions": "Agendas citas por WhatsApp.", **fields})


def make_conversation(actor, agent, messages=None, **fields):
    messages = [contact("¿Tienen cita en la Norte?"), bot("No quedan cupos.")] if messages is None else messages
    return call("conversations.create", actor, agentId=agent.id, messages=messages, **fields).row


def make_case(actor, conversation, position=-1, **fields):
    reply = list(conversation.messages.all())[position]
    about = {"conversationId": conversation.id, "replyMessageId": reply.id}
    return record_feedback(
        actor, **validated(FeedbackInput, about | {"feedbackKind": "incomplete", "expectation": EXPECTATION} | fields)
    ).row


def make_kept_case(actor, agent, messages=None, position=-1, **changes):
    case = make_case(actor, make_conversation(actor, agent, messages), position)
    return update_case(actor, case.id, **validated(CaseChanges, {"status": "kept", **changes}))


def make_written_case(actor, agent, said="¿Tienen cita en la Norte?", **fields):
    body = {"agentId": agent.id, "status": "kept", "history": [contact(said)], **fields}
    return write_case(actor, **validated(WrittenInput, body)).row


def make_replay(actor, agent, **fields):
    return call("evalRuns.create", actor, agentId=agent.id, confirmCost=True, **fields)


def make_evaluation(actor, agent, origin="simulated", **fields):
    simulated = {"behavior": "El paciente quiere mover su cita de sede.", "count": 2} if origin == "simulated" else {}
    body = {"agentId": agent.id, "confirmCost": True, "name": new_id("prueba"), "origin": origin}
    return call("evaluations.create", actor, **body | simulated | fields)
