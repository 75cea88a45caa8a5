"""The words that people use for columns and for speakers."""

import re
from functools import lru_cache

from raiz.common import text as common_text

COLUMNS = {
    "conversation": """conversacion, conversation, chat, sesion, session, hilo, thread, ticket, dialogo, conv, caso,
        conversa, interaccion, sessao, atendimento""",
    "role": """rol, role, remitente, sender, emisor, autor, author, speaker, quien, quien escribe, enviado por, from,
        tipo remitente, sender type, tipo usuario, actor, direccion, direction, origen, tipo, de""",
    "text": "mensaje, message, texto, text, contenido, content, texto mensaje, message text, body, cuerpo, mensagem",
    "date": """fecha hora, date time, datetime, timestamp, marca tiempo, marca temporal, fecha, date, sent at,
        sent date, date sent, fecha envio, fecha mensaje, enviado, sent, created at, fecha creacion, dia,
        data, data hora""",
    "time": "hora, time, hora envio",
    "name": """nombre contacto, contact name, nombre cliente, nombre paciente, customer name, patient name,
        nombre completo, full name, nombres, nombre apellido, nombres apellidos, nombre, name, nome, profile name,
        nombre usuario, contacto, contact, paciente, patient, cliente, customer""",
    "phone": """telefono, phone, celular, movil, whatsapp, phone number, numero telefono, wa id, tel, telefone,
        numero celular, numero whatsapp, telefono contacto, telefono cliente, telefono paciente, contact phone""",
    "answer": """respuesta, answer, response, reply, resposta, respuesta bot, respuesta agente, respuesta asistente,
        bot response, bot reply, ai response, output, completion, bot, asistente, assistant""",
    "recipient": "to, para, destinatario, recipient",
}
# Headings that mean something only beside another: the question of an answer, and the rest of a carrier's or chat log.
# Nobody is asked about the last three.
COMPANIONS = {
    "question": """pregunta, question, pergunta, consulta, mensaje usuario, mensaje cliente, mensaje paciente,
        user message, input, prompt, query, mensaje, message, usuario, user, cliente, paciente""",
    "sender": "from, de, remitente, sender",
    "direction": "direction, direccion",
    "status": "status, estado",
    "serial": "id",
    "release": "release, despliegue, version agente, version bot, agent version, bot version",
}
ROLES = {
    "contact": """cliente, clienta, paciente, usuario, usuaria, contacto, visitante, entrante, recibido, contact,
        customer, client, patient, user, visitor, lead, inbound, incoming, received, in""",
    "agent": """bot, chatbot, asistente, asistente virtual, agente virtual, agente ia, ia, assistant, ai, ai agent,
        outbound api, outbound reply""",
    "team": """asesor, asesora, operador, operadora, humano, agente humano, equipo, recepcion, recepcionista, ejecutivo,
        ejecutiva, soporte, team, human, human agent, operator, staff, advisor, support, atendente""",
    "skip": "sistema, system, nota, nota interna, note, evento, event",
}
FILLERS = {"de", "del", "la", "el", "y", "of", "the", "and"}
ID_WORDS = {"id", "n", "no", "nro", "num", "numero", "number", "codigo"}


def plain(text: str) -> str:
    """Without accents, case, punctuation or invisible marks."""
    return " ".join(re.findall(r"[^\W_]+", common_text.plain(text).casefold()))


@lru_cache(maxsize=256)
def role_word(cell: str) -> str:
    """One word for "Cliente" and "cliente.", though an arrow or an emoji stays as it is."""
    return plain(cell) or cell


def recognised_columns(header: list[str]) -> dict[str, str]:
    """Each field's heading. Of several that fit, the one whose word is listed first."""
    headings = {_heading_key(heading).replace(" ", ""): heading for heading in reversed(header) if heading}
    found = {}
    for field, words in (COLUMNS | COMPANIONS).items():
        if fitting := [headings[key] for word in _listed(words) if (key := word.replace(" ", "")) in headings]:
            found[field] = fitting[0]
    return found


def recognised_roles(words: list[str]) -> dict[str, str]:
    known = {word: role for role, listed in ROLES.items() for word in _listed(listed)}
    # Beside a bot, an "agent" is a person at a desk.
    has_bot = any(known.get(plain(word)) == "agent" for word in words)
    known |= dict.fromkeys(["agent", "agente"], "team" if has_bot else "agent")
    return {word: known[plain(word)] for word in words if plain(word) in known}


@lru_cache
def _listed(words: str) -> list[str]:
    return [word.strip() for word in words.split(",")]


def _heading_key(heading: str) -> str:
    """ "ID de la conversación", "conversationId" and "Conversación" are one heading."""
    words = plain(re.sub(r"(?<=[a-z])(?!App)(?=[A-Z])", " ", heading)).split()
    words = [word for word in words if word not in FILLERS] or words
    subject = " ".join(word for word in words if word not in ID_WORDS)
    subject = subject.removesuffix("id")  # "SESSIONID" has no case to part it at.
    return subject if subject in _listed(COLUMNS["conversation"]) else " ".join(words)
