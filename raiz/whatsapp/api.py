from raiz.conversations.serializers import MessageOutput
from raiz.web.api.routes import Route
from raiz.whatsapp import team
from raiz.whatsapp.serializers import AnswerInput, StandingOutput

BASE = "/conversations/{id}/whatsapp"

routes = [
    Route("whatsapp.get", f"GET {BASE}", team.get_standing, StandingOutput),
    Route("whatsapp.answer", f"POST {BASE}/messages", team.send_answer, MessageOutput, AnswerInput, status=201),
    Route("whatsapp.sendAgain", f"POST {BASE}/messages/{{messageId}}/resend", team.send_again, StandingOutput),
    Route("whatsapp.takeOver", f"POST {BASE}/take-over", team.take_over, StandingOutput),
    Route("whatsapp.handBack", f"POST {BASE}/hand-back", team.hand_back, StandingOutput),
]
