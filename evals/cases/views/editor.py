"""The dialog in which a case is written, or its chat or scenario, checks, name and tags are edited."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from evals.cases.check_rows import CheckRows, checks_from, rows_of
from evals.cases.inputs import inputs_of
from evals.cases.models import Case, Personality
from evals.cases.operations import digest_of, get_case, review_case, write_case
from evals.cases.serializers import MOST_TURNS, CaseFields, ScenarioFields
from evals.simulation.scenarios import MAX_TURNS
from raiz.agents.models import Agent
from raiz.agents.operations.agents import get_agent
from raiz.common import json
from raiz.common.access import Scope
from raiz.common.errors import InvalidInput, NotFound
from raiz.common.json import Json
from raiz.conversations.models import Origin, Role
from raiz.conversations.operations.conversations import get_conversation
from raiz.runtime.content import Content
from raiz.runtime.tools import BUILT_IN
from raiz.runtime.transcript import Reply, ToolCall, replies
from raiz.web.forms import Form
from raiz.web.pages import PageRequest, done, go_to, page
from raiz.web.serializers import validated

EDITED = ("name", "tags", "checks", "history", "scenario", "now", "node_id", "contact")


@page
def write(request: PageRequest, agent_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    agent = get_agent(request.actor, agent_id)
    reply = _last_reply(request, request.GET["chat"]) if "chat" in request.GET else None
    case = _case_from(reply) if reply else _blank_case(request.GET.get("kind"))
    editor = CaseForm(request, agent, case, reply)
    if editor.is_saving:
        with editor.form:
            values = editor.values()
            case = write_case(request.actor, agent.id, status="kept", tool_results=case.tool_results, **values).row
            message = _("Case kept. Every change must now pass it.")
            url = reverse("cases:show", args=[agent.id, case.id])
            return done(message, "case-changed") if reply else go_to(request, url, message)
    return render(request, "cases/_editor.html", editor.context | {"is_new": True})


@page
def edit(request: PageRequest, case_id: str) -> HttpResponse:
    request.actor.require(Scope.WRITE_AGENTS)
    case = get_case(request.actor, case_id)
    (given,) = inputs_of([case])
    editor, current = CaseForm(request, case.agent, case, given.original if given else None), digest_of(case, EDITED)
    seen = editor.form.values.get("seen", current)
    if editor.is_saving:
        with editor.form:
            review_case(request.actor, case.id, EDITED, seen, **editor.values())
            return done(_("Saved"), "case-changed")
    is_outdated = editor.is_saving and seen != current  # They are shown the clash once, and may then save over it.
    return render(
        request,
        "cases/_editor.html",
        editor.context | {"is_outdated": is_outdated, "seen": current if is_outdated else seen},
    )


class CaseForm:
    """Buttons that add or remove a row post the form with a `do` field, and it is drawn again with what was typed."""

    def __init__(self, request: PageRequest, agent: Agent, case: Case, reply: Reply | None) -> None:
        self.case, self.content = case, agent.draft.content
        self.form = Form(request, _initial(case, self.content))
        self.is_saving = self.form.is_posted and "do" not in self.form.values
        self.checks = CheckRows(self.form, self.content, case.checks, checks_from(reply.tool_calls if reply else []))
        if self.content.endpoint:
            self.checks.leave_out(self.content.endpoint.never_reports)
        self.bubbles = rows_of(self.form.values, "say") if self.form.is_posted else _bubbles(case)
        action, _colon, subject = self.form.values.get("do", "").partition(":")
        if action == "add-bubble" and subject in Role.values:
            self.bubbles.append({"role": subject})
        elif action == "remove-bubble" and subject.isdecimal():
            del self.bubbles[int(subject) : int(subject) + 1]

    @property
    def context(self) -> Json:
        nodes = self.content.flow.nodes if self.content.flow else []
        steps = {node.id: node.label or node.id for node in nodes if node.type == "step"}
        gone = {self.case.node_id: self.case.node_id} if self.case.node_id else {}
        own = [(OWN_PERSONALITY, self._own_personality["name"])] if self._own_personality else []
        return {
            "personalities": [*Personality.choices, *own],
            "most_turns": MOST_TURNS,
            "form": self.form,
            "case": self.case,
            "checks": self.checks,
            "bubbles": self.bubbles,
            "steps": (gone | steps).items(),
            "zone": self.content.timezone,
            "endpoint": self.content.endpoint,
        }

    def values(self) -> Json:
        typed = self.form.values
        body: Json = {name: typed[name] for name in ("name", "expectation") if name in typed}
        body |= {"tags": [tag for tag in typed.get("tags", "").split(",") if tag.strip()]}
        if self.case.is_written:
            contact = {name: typed[field] for name, field in CONTACT_FIELDS.items() if typed.get(field)}
            body |= {"nodeId": typed.get("nodeId"), "contact": contact or None, "now": self._now()}
            body |= {"scenario": self._scenario()} if self.case.scenario else {"history": self._history()}
        return validated(CaseFields, body | {"checks": self.checks.checks()})

    @property
    def _own_personality(self) -> Json | None:
        """One that came from an evaluation or a file. It can be kept here, but not rewritten."""
        personality = (self.case.scenario or {}).get("personality")
        return personality if isinstance(personality, dict) else None

    def _scenario(self) -> Json:
        """Validated apart, so that each message appears beside its field."""
        typed: Json = {name: self.form.values.get(name, "") for name in ScenarioFields().get_fields()}
        if typed["personality"] == OWN_PERSONALITY:
            typed["personality"] = self._own_personality
        if typed["facts"] == _initial(self.case, self.content)["facts"]:
            facts = (self.case.scenario or {}).get("facts", [])  # As they were, should one span several lines.
        else:
            facts = [line.strip() for line in typed["facts"].splitlines() if line.strip()]
        return validated(ScenarioFields, typed | {"facts": facts, "maxTurns": typed["maxTurns"] or MAX_TURNS})

    def _history(self) -> list[Json]:
        try:
            said = [
                {
                    "role": one.get("role"),
                    "text": one.get("text", ""),
                    "toolCalls": json.loads(one.get("calls") or "[]"),
                }
                for one in self.bubbles
            ]
        except ValueError:
            said = []
        if history := [message for message in said if message["text"].strip() or message["toolCalls"]]:
            return history
        raise InvalidInput.of("history", _("Write what the contact says."))

    def _now(self) -> datetime | None:
        typed = self.form.values.get("now", "")
        if typed == _initial(self.case, self.content)["now"]:
            return self.case.now  # With its seconds, which the field does not show.
        try:
            return datetime.fromisoformat(typed).replace(tzinfo=ZoneInfo(self.content.timezone)) if typed else None
        except ValueError:
            raise InvalidInput.of("now", _("Give a date and a time.")) from None


CONTACT_FIELDS = {"name": "contactName", "phone": "contactPhone"}
OWN_PERSONALITY = "own"


def _blank_case(kind: str | None) -> Case:
    if kind == "scenario":
        return Case(scenario={"goal": ""})
    return Case(history=[{"role": Role.CONTACT, "text": ""}])


def _initial(case: Case, content: Content) -> Json:
    scenario = case.scenario or {}
    personality = scenario.get("personality", Personality.CORDIAL.value)
    return {
        "goal": scenario.get("goal"),
        "facts": "\n".join(scenario.get("facts", [])),
        "world": scenario.get("world"),
        "personality": personality if isinstance(personality, str) else OWN_PERSONALITY,
        "maxTurns": scenario.get("maxTurns", MAX_TURNS),
        "name": case.name,
        "tags": ", ".join(case.tags),
        "nodeId": case.node_id,
        "now": f"{case.now.astimezone(ZoneInfo(content.timezone)):%Y-%m-%dT%H:%M}" if case.now else "",
        **{field: (case.contact or {}).get(name) for name, field in CONTACT_FIELDS.items()},
    }


def _bubbles(case: Case) -> list[dict[str, str]]:
    return [
        {
            "role": said["role"],
            "text": said["text"],
            "calls": json.dumps(calls) if (calls := said.get("tool_calls")) else "",
        }
        for said in case.history or []
    ]


def _last_reply(request: PageRequest, chat_id: str) -> Reply:
    """Only of a test chat: a patient's words must stay where erasure finds them."""
    chat = get_conversation(request.actor, chat_id)
    if chat.origin != Origin.PLAYGROUND or not (answered := replies(chat.transcript())):
        raise NotFound(_("Write in the test chat, and wait for the agent’s reply."))
    return answered[-1]


def _case_from(reply: Reply) -> Case:
    """The chat up to its last reply, whose tool results the case keeps so that a replay finds them."""
    history = [
        {"role": said.role, "text": said.text, "tool_calls": [_plain(call) for call in said.tool_calls]}
        for said in reply.history
        if not said.failed
    ]
    answered = (call for call in reply.tool_calls if "result" in call and "refused" not in call)
    results = [_plain(call) for call in answered if call["name"] not in BUILT_IN]
    return Case(history=history, now=reply.sent_at, node_id=reply.node_id, tool_results=results)


def _plain(call: ToolCall) -> Json:
    return {name: value for name, value in call.items() if name in ("name", "arguments", "result")}
