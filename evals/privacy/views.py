from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from evals.privacy.operations import count_expired, get_policy, update_policy
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page


@page
def policy(request: PageRequest) -> HttpResponse:
    request.actor.require(*update_policy.scopes)
    stored = get_policy(request.actor)
    initial = {"maskPersonalData": stored.mask_personal_data, "retentionDays": stored.retention_days or ""}
    form = Form(request, initial, flags=["maskPersonalData"])
    if form.is_posted:
        with form:
            update_policy(request.actor, form.data | {"retentionDays": form.data.get("retentionDays") or None})
            return go_to(request, request.path, _("Saved"))
    return render(request, "privacy/policy.html", {"form": form, "expired": count_expired(stored)})
