from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django_htmx.http import reselect, retarget, trigger_client_event

from evals.cases.models import Case, FeedbackKind
from evals.cases.operations import list_cases, record_feedback, replace_feedback
from evals.cases.serializers import FeedbackChanges, FeedbackInput
from raiz.common.errors import NotFound
from raiz.conversations.operations.conversations import get_conversation
from raiz.runtime.transcript import reply_with
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, page, toast
from raiz.web.serializers import validated


@page
def feedback(request: PageRequest, conversation_id: str, message_id: str) -> HttpResponse:
    if request.method == "POST":
        request.actor.require(*record_feedback.scopes)
    conversation = get_conversation(request.actor, conversation_id)
    reply = reply_with(conversation.transcript(), message_id)
    if reply is None:
        raise NotFound(_("That reply is no longer in this conversation. Load the page again."))
    case = next(iter(list_cases(request.actor, reply_message_id=reply.id).rows), None)
    initial = {"feedbackKind": request.GET.get("kind"), "preferredResponse": case and case.preferred_response}
    form, about = Form(request, initial), {"conversation": conversation, "reply": reply}
    if form.is_posted:
        with form:
            typed = {name: value for name, value in form.data.items() if name != "expectedVersion"}
            if case and "expectedVersion" in form.data:
                case = replace_feedback(request.actor, case.id, **form.arguments(FeedbackChanges))
            else:
                ids = {"conversationId": conversation.id, "replyMessageId": reply.id}
                case = record_feedback(request.actor, **validated(FeedbackInput, typed | ids)).row
            # Otherwise someone else wrote one first, and the form comes back offering to replace it.
            if case.expectation == typed["expectation"]:
                return _saved(render(request, "cases/_reply_feedback.html", about | {"case": case}), case)
    return render(request, "cases/_feedback.html", about | {"case": case, "form": form, "kinds": FeedbackKind.choices})


def _saved(response: HttpResponse, case: Case) -> HttpResponse:
    """Close the dialog, and redraw the buttons that opened it."""
    if case.personal_data_in:
        toast(response, _("Saved, but it seems to hold personal data. Open the case, and take it out."), "warning")
    else:
        toast(response, _("Feedback saved. Review it in Cases."))
    buttons = f"#feedback-{case.reply_message_id}"
    return trigger_client_event(reselect(retarget(response, buttons), buttons), "raiz:close-dialog")
