from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from evals.cases.safety.operations import AddedPack, add_safety_pack
from evals.cases.safety.pack import LANGUAGES, language_for, number_in, pack_in
from evals.cases.serializers import SafetyPackInput
from raiz.agents.operations.agents import get_agent
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page


@page
def safety_pack(request: PageRequest, agent_id: str) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    content = agent.draft.content
    language = language_for(content)
    initial = {"emergencyNumber": number_in(content), "handsOver": True, "language": language}
    form = Form(request, initial, flags=["handsOver"])
    if form.is_posted:
        request.actor.require(*add_safety_pack.scopes)
        with form:
            added = add_safety_pack(request.actor, **form.arguments(SafetyPackInput, agentId=agent.id))
            shelf = "open" if any(case.status == "open" for case in added.cases) else "kept"
            query = urlencode({"status": shelf, "tag": pack_in(form.data.get("language", language)).tag})
            return go_to(request, f"{reverse('cases:queue', args=[agent.id])}?{query}", _outcome(added))
    pack = pack_in(language).fitted_to(content.endpoint)
    context = {"agent": agent, "form": form, "pack": pack, "languages": LANGUAGES.items()}
    return render(request, "cases/safety_pack.html", context)


def _outcome(added: AddedPack) -> str:
    counted = [
        (added.created, ngettext("%(count)s case to review.", "%(count)s cases to review.", added.created)),
        (added.updated, ngettext("%(count)s case changed.", "%(count)s cases changed.", added.updated)),
        (
            added.edited,
            ngettext(
                "%(count)s that your team edited stays as it is.",
                "%(count)s that your team edited stay as they are.",
                added.edited,
            ),
        ),
    ]
    return " ".join(text % {"count": count} for count, text in counted if count) or _("The pack is already here.")
