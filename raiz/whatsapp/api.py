from raiz.conversations.serializers import MessageOutput
from raiz.web.api.routes import Route
from raiz.whatsapp.operations import chats
from raiz.whatsapp.serializers import AnswerInput, HandedBackOutput, StandingOutput

BASE = "/conversations/{id}/whatsapp"

routes = [
    Route("whatsapp.get", f"GET {BASE}", chats.get_standing, StandingOutput),
    Route("whatsapp.answer", f"POST {BASE}/messages", chats.send_answer, MessageOutput, AnswerInput, status=201),
    Route("whatsapp.sendAgain", f"POST {BASE}/messages/{{messageId}}/resend", chats.send_again, StandingOutput),
    Route("whatsapp.takeOver", f"POST {BASE}/take-over", chats.take_over, StandingOutput),
    Route("whatsapp.handBack", f"POST {BASE}/hand-back", chats.hand_back, StandingOutput),
    Route(
        "whatsapp.handBackAfterFaults",
        "POST /agents/{id}/whatsapp/hand-back",
        chats.hand_back_after_faults,
        HandedBackOutput,
    ),
]
