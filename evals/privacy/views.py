from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from evals.privacy import operations
from evals.privacy.api import PatientErasureInput, PolicyFields
from raiz.conversations.operations.conversations import get_conversation
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page


@page
def policy(request: PageRequest) -> HttpResponse:
    actor = request.actor
    actor.require(*operations.update_policy.scopes)
    stored = operations.get_policy(actor)
    initial = {"maskPersonalData": stored.mask_personal_data, "retentionDays": stored.retention_days or ""}
    form = Form(request, initial, flags=["maskPersonalData"])
    if form.is_posted:
        with form:
            days = form.data.get("retentionDays") or None
            operations.update_policy(actor, **form.arguments(PolicyFields, retentionDays=days))
            return go_to(request, request.path, _("Saved"))
    context = {"form": form, "expired": operations.count_expired(actor), "overdue": operations.list_overdue(actor)}
    return render(request, "privacy/policy.html", context)


@page
def erase_patient(request: PageRequest, conversation_id: str) -> HttpResponse:
    actor = request.actor
    actor.require(*operations.erase_patient.scopes)
    conversation = get_conversation(actor, conversation_id)
    form = Form(request, {"also": []}, lists=["also"])
    if form.is_posted:
        with form:
            operations.erase_patient(actor, **form.arguments(PatientErasureInput, conversationId=conversation_id))
            return go_to(request, reverse("conversations:list", args=[conversation.agent_id]), _("Patient erased"))
    patient = operations.find_patient(actor, conversation_id=conversation_id)
    return render(request, "privacy/_erase.html", {"form": form, "conversation": conversation, "patient": patient})
