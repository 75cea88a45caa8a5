from collections import Counter

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from evals.runs.costs.views import show_estimate
from evals.runs.engine.serializers import CAP_FIELDS
from evals.runs.suggestions import operations
from evals.runs.suggestions.models import SuggestionRun
from evals.runs.suggestions.serializers import SuggestionsEstimateInput, SuggestionsInput
from evals.runs.suggestions.subjects import Topic, subjects_of
from raiz.agents.models import Agent
from raiz.agents.operations.agents import get_agent
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, go_to, page


@page
def start(request: PageRequest, agent_id: str) -> HttpResponse:
    """`?about=` narrows the choices, as the canvas does to what no case reaches."""
    request.actor.require(*operations.suggest_cases.scopes)
    agent = get_agent(request.actor, agent_id)
    choices = _choices(agent, request.GET.getlist("about"))
    form = _form(request, {"about": [key for key, _label in choices], "scenarios": True})
    if form.is_posted:
        with form:
            asked = form.arguments(SuggestionsInput, agentId=agent_id, confirmCost=True)
            run = operations.suggest_cases(request.actor, **asked)
            return go_to(request, reverse("suggestions:results", args=[run.id]))
    context = {
        "agent": agent,
        "form": form,
        "choices": choices,
        "only_replies": [key for key, _label in choices] == [Topic.REPLIES],
        "latest": SuggestionRun.objects.filter(agent=agent).order_by("created_at").last(),
    }
    return render(request, "suggestions/_start.html", context)


@page
def estimate(request: PageRequest, agent_id: str) -> HttpResponse:
    get_agent(request.actor, agent_id)
    form, uncapped = _form(request), dict.fromkeys(CAP_FIELDS)
    return show_estimate(
        request,
        lambda: operations.estimate_suggestions(
            request.actor, **form.arguments(SuggestionsEstimateInput, agentId=agent_id, **uncapped)
        ),
    )


@page
def results(request: PageRequest, run_id: str) -> HttpResponse:
    run = operations.get_suggestions(request.actor, run_id)
    finished = list(run.finished_results)
    cases = run.agent.cases.in_bulk([case_id for one in finished for case_id in one.case_ids])
    rows = [
        {"topic": one.get_topic_display(), "result": one, "cases": [cases[key] for key in one.case_ids if key in cases]}
        for one in finished
    ]
    context = {"agent": run.agent, "run": run, "rows": rows, "has_cases": bool(cases)}
    return render(request, "suggestions/results.html", context)


def _form(request: PageRequest, initial: dict[str, object] | None = None) -> Form:
    return Form(request, initial, lists=["about"], flags=["scenarios"], optional=CAP_FIELDS)


def _choices(agent: Agent, asked: list[str]) -> list[tuple[str, str]]:
    subjects = subjects_of(agent.draft.content)
    counts = Counter(subject.topic for subject in subjects)
    counts[Topic.REPLIES] = operations.unexplained_replies(agent).count()
    topics = [(topic.value, f"{topic.label} ({counts[topic]})") for topic in Topic if counts[topic]]
    singles = [(subject.key, subject.name) for subject in subjects]
    return [choice for choice in [*topics, *singles] if choice[0] in asked] or topics
