"""The list of an agent's cases, beside the one that is being reviewed."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseLocation
from django_stubs_ext import StrOrPromise

from evals.cases import operations
from evals.cases.inputs import inputs_of
from evals.cases.models import Case, CaseStatus
from evals.cases.serializers import BulkInput, CaseQuery, ReviewInput, SampleInput
from raiz.agents.models import Agent
from raiz.agents.operations.agents import get_agent
from raiz.common.access import Scope
from raiz.common.errors import InvalidInput, InvalidState
from raiz.common.json import Json
from raiz.conversations.models import Message, Origin, Role
from raiz.runtime.tools import GO_TO, offered_tools
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, Tone, go_to, page, toast
from raiz.web.paging import Page
from raiz.web.serializers import validated

REVIEWED = ("status", "expectation", "preferred_response")
NARROWING = ("q", "tag", "cursor")
SAMPLE_FILTERS = ("tool", "minScore", "maxScore", "field", "value")
RECENT = 200
PAGE_SIZE = 50  # Enough to keep the whole safety pack at once.
MOVED: dict[str, StrOrPromise] = {
    CaseStatus.KEPT: gettext_lazy("Case kept"),
    CaseStatus.DISMISSED: gettext_lazy("Case dismissed"),
    CaseStatus.OPEN: gettext_lazy("Case back in review"),
}


@page
def queue(request: PageRequest, agent_id: str) -> HttpResponse:
    return _inbox(request, agent_id, None, Form(request))


@page
def show(request: PageRequest, agent_id: str, case_id: str) -> HttpResponse:
    case, form = operations.get_case(request.actor, case_id), Form(request)
    if form.is_posted:
        request.actor.require(Scope.WRITE_AGENTS)
        listed = _listed(request, case.agent_id, case.shelf)
        with form:
            reviewed = operations.review_case(request.actor, case_id, REVIEWED, **form.arguments(ReviewInput))
            return _after_review(request, case, reviewed, listed)
    return _inbox(request, case.agent_id, case, form)


@page
def sample(request: PageRequest, agent_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    agent = get_agent(request.actor, agent_id)
    form = Form(request, {"count": 10}, optional=SAMPLE_FILTERS)
    is_narrowed = any(map(form.data.get, SAMPLE_FILTERS))
    if form.is_posted:
        with form:
            name, value = form.data.pop("field", ""), form.data.pop("value", "")
            if bool(name) != bool(value):
                raise InvalidInput.of("value" if name else "field", _("Give both the field and its value."))
            asked = form.arguments(SampleInput, agentId=agent_id, metadata={name: value} if name else {})
            count = len(operations.sample_cases(request.actor, **asked).rows)
            url = reverse("cases:queue", args=[agent_id])
            if not count and is_narrowed:
                raise InvalidState(_("No reply that is left to draw meets all of this. Try with fewer conditions."))
            if not count:
                return go_to(request, url, _("No reply is left to draw. Bring in more conversations."), "info")
            message = ngettext("%(count)s reply to review", "%(count)s replies to review", count)
            return go_to(request, url, message % {"count": count})
    return render(request, "cases/_sample.html", {"form": form, "is_narrowed": is_narrowed, **_sample_choices(agent)})


def _sample_choices(agent: Agent) -> Json:
    """The tools and the metadata's fields, as the agent and its latest conversations have them."""
    recent = agent.conversations.filter(origin=Origin.LIVE).order_by("-id")[:RECENT]
    calls = Message.objects.filter(conversation__in=list(recent.values_list("id", flat=True)), role=Role.AGENT)
    tools = {call["name"] for made in calls.values_list("tool_calls", flat=True) for call in made}
    tools |= {tool.name for tool in offered_tools(agent.content, {})}
    fields = {name for metadata in recent.values_list("metadata", flat=True) for name in metadata}
    return {"tools": [(name, name) for name in sorted(tools - {GO_TO})], "fields": sorted(fields)[:RECENT]}


@page
@require_POST
def change_many(request: PageRequest, agent_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    agent, typed = get_agent(request.actor, agent_id), Form(request, lists=["caseIds"]).data
    tags = [tag for tag in typed.get("tag", "").split(",") if tag.strip()]
    change = {"status": typed["status"]} if "status" in typed else {"addTags": tags}
    if not any(change.values()):
        raise InvalidInput.of("tag", _("Type the tag to add."))
    chosen = validated(BulkInput, {"caseIds": typed["caseIds"], **change})
    # Keeping a reply with no feedback makes it the standard, which someone must say of each one.
    unread = agent.cases.filter(pk__in=chosen["case_ids"], expectation=None, preferred_response=None)
    left = (
        set(unread.exclude(conversation=None).values_list("id", flat=True)) if change.get("status") == "kept" else set()
    )
    ids = [case_id for case_id in chosen.pop("case_ids") if case_id not in left]
    count = len(operations.update_cases(request.actor, ids, **chosen).rows)
    message = ngettext("%(count)s case changed.", "%(count)s cases changed.", count) % {"count": count}
    if left:
        message += " " + _("Those with no expectation stay: open each, and write one or say that its reply was good.")
    return _redraw(
        f"{reverse('cases:queue', args=[agent.id])}?{request.GET.urlencode()}",
        message,
        "warning" if left else "success",
    )


@page
@require_POST
def dismiss_greetings(request: PageRequest, agent_id: str) -> HttpResponse:
    count = operations.dismiss_greetings(request.actor, agent_id)
    message = ngettext("%(count)s case dismissed", "%(count)s cases dismissed", count) % {"count": count}
    return _redraw(reverse("cases:queue", args=[agent_id]), message)


@page
@require_POST
def delete(request: PageRequest, case_id: str) -> HttpResponse:
    case = operations.get_case(request.actor, case_id)
    operations.delete_case(request.actor, case_id)
    return _redraw(f"{reverse('cases:queue', args=[case.agent_id])}?status={case.status}", _("Case deleted"))


def _after_review(request: PageRequest, before: Case, case: Case, listed: Page[Case]) -> HttpResponse:
    """A case that changed lists gives way to the next, so that a queue takes one key a case."""
    has_moved, narrowing = case.status != before.status, _narrowing(request)
    if following := next((row for row in listed.rows if row.id < case.id), None) if has_moved else case:
        url = f"{reverse('cases:show', args=[case.agent_id, following.id])}?{urlencode(narrowing)}".rstrip("?")
    else:
        url = f"{reverse('cases:queue', args=[case.agent_id])}?{urlencode({'status': before.shelf, **narrowing})}"
    if case.personal_data_in and case.status != CaseStatus.DISMISSED:
        return _redraw(url, _("Saved, but it seems to hold personal data. Open the case, and take it out."), "warning")
    return _redraw(url, MOVED[case.status] if has_moved else _("Saved"))


def _redraw(url: str, message: StrOrPromise, tone: Tone = "success") -> HttpResponse:
    return toast(HttpResponseLocation(url, target="#inbox", select="#inbox", swap="outerHTML"), message, tone)


def _narrowing(request: PageRequest) -> dict[str, str]:
    return {name: text for name in NARROWING if (text := request.GET.get(name, "").strip())}


def _listed(request: PageRequest, agent_id: str, shelf: str) -> Page[Case]:
    is_greetings = shelf == "greetings"
    query = validated(
        CaseQuery, {"status": CaseStatus.OPEN if is_greetings else shelf, "limit": PAGE_SIZE, **_narrowing(request)}
    )
    return operations.list_cases(request.actor, agent_id=agent_id, greetings=is_greetings, **query)


def _inbox(request: PageRequest, agent_id: str, chosen: Case | None, form: Form) -> HttpResponse:
    agent = get_agent(request.actor, agent_id)
    shelf = chosen.shelf if chosen else request.GET.get("status", CaseStatus.OPEN)
    listed = _listed(request, agent.id, shelf)
    case = chosen or next(iter(listed.rows), None)
    inputs = inputs_of([*listed.rows, case] if case else [])
    seen = case and operations.digest_of(case, REVIEWED)
    context = {
        "agent": agent,
        "status": shelf,
        "counts": operations.count_cases(request.actor, agent.id),
        "unexplained": operations.count_unexplained(request.actor, agent.id),
        "tags": [(tag, tag) for tag in operations.tags_in_use(request.actor, agent.id)],
        "narrowing": _narrowing(request),
        "page": listed,
        "rows": list(zip(listed.rows, inputs, strict=False)),
        "case": case,
        "is_chosen": bool(chosen),
        "given": inputs[-1] if case else None,
        "form": form,
        "seen": seen,
        "is_outdated": form.values.get("seen", seen) != seen,
    }
    return render(request, "cases/queue.html", context)
