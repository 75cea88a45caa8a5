from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django_htmx.http import HttpResponseLocation
from django_stubs_ext import StrOrPromise

from evals.cases.models import Case, Status
from evals.cases.operations import get_case, list_cases
from evals.cases.review import case_after, count_cases, review_case
from evals.cases.sampling import sample_cases
from raiz.agents.operations import get_agent
from raiz.common.access import Scope
from raiz.conversations.transcripts import transcripts
from raiz.runtime.transcript import reply_with
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page, toast

MOVED: dict[str, StrOrPromise] = {
    Status.KEPT: gettext_lazy("Case kept"),
    Status.DISMISSED: gettext_lazy("Case dismissed"),
    Status.OPEN: gettext_lazy("Case back in review"),
}


@page
def queue(request: PageRequest, agent_id: str) -> HttpResponse:
    return _inbox(request, agent_id, None, Form(request))


@page
def show(request: PageRequest, agent_id: str, case_id: str) -> HttpResponse:
    case, form = get_case(request.actor, case_id), Form(request)
    if form.is_posted:
        with form:
            return _after_review(request, case, review_case(request.actor, case_id, form.data))
    return _inbox(request, case.agent_id, case, form)


@page
def sample(request: PageRequest, agent_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    get_agent(request.actor, agent_id)
    form = Form(request, {"count": 10})
    if form.is_posted:
        with form:
            count = len(sample_cases(request.actor, form.data | {"agentId": agent_id}).rows)
            url = reverse("cases:queue", args=[agent_id])
            if not count:
                return go_to(request, url, _("No reply is left to draw. Bring in more conversations."), "info")
            message = ngettext("%(count)s reply to review", "%(count)s replies to review", count)
            return go_to(request, url, message % {"count": count})
    return render(request, "cases/_sample.html", {"form": form})


def _after_review(request: PageRequest, before: Case, case: Case) -> HttpResponse:
    """A case that changed lists gives way to the next, so that a queue takes one key a case."""
    has_moved = case.status != before.status
    if following := case_after(request.actor, before) if has_moved else case:
        url = reverse("cases:show", args=[case.agent_id, following.id])
        if cursor := request.GET.get("cursor"):
            url += f"?{urlencode({'cursor': cursor})}"
    else:
        url = f"{reverse('cases:queue', args=[case.agent_id])}?status={before.status}"
    response = HttpResponseLocation(url, target="#inbox", select="#inbox", swap="outerHTML")
    if case.personal_data_in and case.status != Status.DISMISSED:
        return toast(
            response, _("Saved, but it seems to hold personal data. Open the case, and take it out."), "warning"
        )
    return toast(response, MOVED[case.status] if has_moved else _("Saved"))


def _inbox(request: PageRequest, agent_id: str, chosen: Case | None, form: Form) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    status = chosen.status if chosen else request.GET.get("status", Status.OPEN)
    cursor = {"cursor": request.GET["cursor"]} if "cursor" in request.GET else {}
    found = list_cases(request.actor, {"agentId": agent.id, "status": status, **cursor})
    case = chosen or next(iter(found.rows), None)
    said = transcripts(one.conversation_id for one in [*found.rows, case] if one)
    reply = case and reply_with(said[case.conversation_id], case.reply_message_id)
    context = {
        "agent": agent,
        "status": status,
        "counts": count_cases(request.actor, agent.id),
        "page": found,
        "rows": [(row, reply_with(said[row.conversation_id], row.reply_message_id)) for row in found.rows],
        "case": case,
        "is_chosen": bool(chosen),
        "reply": reply,
        "form": form,
        "is_outdated": case and form.values.get("expectedVersion", str(case.version)) != str(case.version),
    }
    return render(request, "cases/queue.html", context)
